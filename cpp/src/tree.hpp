// The search tree, over points or triangles: eight children a node, tight boxes, Morton splits.
#pragma once

#include <array>
#include <vector>

#include "layout.hpp"
#include "morton.hpp"

namespace headcore::detail {

/// One array per axis, readable (as zeros) a whole leaf past the end.
class Axes {
 public:
  explicit Axes(std::size_t size);

  double* operator[](std::size_t axis) const { return axes_[axis]; }

 private:
  Buffer<double> values_;
  std::array<double*, 3> axes_{};
};

struct Tree {
  /// Groups primitives by their centres. The boxes are left for a kernel to fit.
  explicit Tree(Points centres, const MortonOrder::Thin& thin = {});

  std::size_t size;
  std::size_t depth = 1;
  Buffer<std::uint32_t> order;  // the primitive in each slot
  Buffer<Node> nodes;           // parents before children
  std::size_t node_count = 0;
};

}  // namespace headcore::detail
