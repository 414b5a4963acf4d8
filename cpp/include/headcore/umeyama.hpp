#pragma once

#include <array>

#include "headcore/execution.hpp"
#include "headcore/views.hpp"

namespace headcore {

/// The map x -> scale * rotation * x + translation, on column vectors.
struct Similarity {
  double scale = 1;
  std::array<double, 9> rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};  ///< Row by row.
  std::array<double, 3> translation{};

  /// Writes the moved points. `out` may be the input.
  /// @throws std::invalid_argument if the sizes differ.
  void apply(Points points, Rows3<double> out) const;
};

struct UmeyamaOptions {
  bool scale = true;        ///< False keeps the scale at 1.
  bool reflection = false;  ///< True lets `rotation` be a reflection where that fits better.
};

/// The transform that takes `source` nearest to `target` in weighted least squares (Umeyama 1991).
/// `weights` is empty or holds one weight >= 0 per point.
/// @throws std::invalid_argument for unequal sizes, bad coordinates or weights, and points that
///         fix no single rotation, such as coincident or collinear ones.
Similarity umeyama(Points source, Points target, UmeyamaOptions options = {},
                   Span<const double> weights = {});

/// `out.size` fits of `count` points each. `source`, `target` and `weights` each hold either one
/// set for every fit, back to back, or a single set that all fits share.
/// @throws std::invalid_argument as umeyama does, naming a set at fault.
void umeyama_batch(Points source, Points target, std::size_t count, Span<Similarity> out,
                   UmeyamaOptions options = {}, Span<const double> weights = {},
                   const Execution& execution = {});

}  // namespace headcore
