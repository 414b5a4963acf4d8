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

  [[nodiscard]] double* const* data() const { return axes_.data(); }
  double* operator[](std::size_t axis) const { return axes_[axis]; }

 private:
  Buffer<double> values_;
  std::array<double*, 3> axes_{};
};

struct Tree {
  /// Groups primitives by their centres. The boxes are left for fit_boxes.
  Tree(Points centres, std::size_t leaf_size, const MortonOrder::Thin& thin = {});

  /// Sets every node's boxes from those of the primitives, given by slot.
  void fit_boxes(const Axes& lo, const Axes& hi);

  [[nodiscard]] TreeView view(const Axes& lo, const Axes& hi) const {
    return {nodes.data(), {lo[0], lo[1], lo[2]}, {hi[0], hi[1], hi[2]}, nullptr, nullptr};
  }

  std::size_t size;
  std::size_t depth = 1;
  Buffer<std::uint32_t> order;  // the primitive in each slot
  Buffer<Node> nodes;           // parents before children
  std::size_t node_count = 0;
};

}  // namespace headcore::detail
