// The kernel that gives a tree its boxes.
#pragma once

#include "simd/vectors.hpp"

namespace headcore::detail {
namespace {

HEADCORE_INLINE Box leaf_box(const TreeView& tree, std::uint32_t first, std::uint32_t count) {
  Vec lo = repeat(tree.lo, first);
  Vec hi = repeat(tree.hi, first);
  Lanes numbers = lane_numbers();
  for (std::size_t i = first; i < first + count; i += kLanes) {
    lo = if_less(numbers, count, min(lo, load(tree.lo, i)), lo);
    hi = if_less(numbers, count, max(hi, load(tree.hi, i)), hi);
    numbers = numbers + static_cast<double>(kLanes);
  }
  return box_of(lo, hi);
}

inline void fit_boxes(const TreeView& tree, Node* nodes, std::size_t count) {
  for (std::size_t i = count; i-- > 0;) {
    Node& node = nodes[i];
    store(node.lo, Vec{kInfinity, kInfinity, kInfinity});
    store(node.hi, Vec{-kInfinity, -kInfinity, -kInfinity});
    for (std::size_t child = 0; child < kLanes; ++child) {
      const std::uint32_t first = node.first[child];
      if (first == 0 && node.count[child] == 0) break;  // the root is nobody's child
      const Box box = node.count[child] != 0 ? leaf_box(tree, first, node.count[child])
                                             : box_of(load(nodes[first].lo), load(nodes[first].hi));
      for (std::size_t axis = 0; axis < 3; ++axis) {
        node.lo[axis][child] = box.lo[axis];
        node.hi[axis][child] = box.hi[axis];
      }
    }
  }
}

}  // namespace
}  // namespace headcore::detail
