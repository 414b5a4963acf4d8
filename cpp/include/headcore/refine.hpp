#pragma once

#include "headcore/surface.hpp"
#include "headcore/umeyama.hpp"

namespace headcore {

struct RefineOptions {
  bool scale = true;  ///< False keeps the mesh's size.
  double trim = 0;    ///< The share of farthest points, in [0, 1), that each step ignores.
};

struct Refinement {
  Similarity scan_from_mesh;
  int passes = 0;  ///< Closest-point passes made: the start, and one per trial step.
};

/// Moves a roughly aligned mesh to lower the sum of squared distances from `scan` to its surface,
/// and writes the final distances of all points. The steps and the stopping rule are those of the
/// NoW benchmark (Powell's dogleg), which are made for millimetres.
/// @throws std::invalid_argument for an empty scan, a bad `trim`, a wrong output size, or a
///         start so far off that the mesh shrinks to nothing.
Refinement refine(const SortedPoints& scan, const MeshIndex& mesh, Span<double> distances,
                  RefineOptions options = {}, const Execution& execution = {});

}  // namespace headcore
