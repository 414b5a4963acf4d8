#pragma once

#include "headcore/execution.hpp"
#include "headcore/views.hpp"

namespace headcore {

enum class Partners : std::uint8_t {
  /// Each true point's n nearest others: Z_n as the DAD-3DHeads paper defines it.
  kNeighbours,
  /// For j = 1..n, point i meets the point that is i-th nearest to point j: what the official
  /// DAD-3DHeads evaluator computes.
  kDad,
};

/// The share of (point, partner) pairs whose order in z is the same in `truth` and `prediction`.
/// Partners come from `truth`; equal distances go to the lower index.
/// @throws std::invalid_argument for unequal sizes, bad coordinates, or n outside [1, size).
double z_accuracy(Points truth, Points prediction, std::size_t n = 5,
                  Partners partners = Partners::kNeighbours, const Execution& execution = {});

}  // namespace headcore
