// Compiled once per vector target. HEADCORE_KERNELS names the one symbol that each build exports.
#include "simd/fit_boxes.hpp"
#include "simd/point_search.hpp"
#include "simd/refine_sums.hpp"

namespace headcore::detail {

const Kernels HEADCORE_KERNELS = {centre_triangles, fit_boxes<Cloud>,  fit_boxes<Triangles>,
                                  place_triangles,  nearest_triangles, sweep,
                                  locate,           sum_moments,       nearest_points<>,
                                  points_within};

}  // namespace headcore::detail
