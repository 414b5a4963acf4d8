// The kernel that gives a tree its boxes.
#pragma once

#include "simd/vectors.hpp"

namespace headcore::detail {
namespace {

HEADCORE_INLINE Box leaf_box(const Cloud& cloud, std::uint32_t first, std::uint32_t count) {
  Vec lo = repeat(cloud.xyz, first);
  Vec hi = lo;
  Lanes numbers = lane_numbers();
  for (std::size_t i = first; i < first + count; i += kLanes) {
    const Vec points = load(cloud.xyz, i);
    lo = if_less(numbers, count, min(lo, points), lo);
    hi = if_less(numbers, count, max(hi, points), hi);
    numbers = numbers + static_cast<double>(kLanes);
  }
  return box_of(lo, hi);
}

HEADCORE_INLINE Box leaf_box(const Triangles& mesh, std::uint32_t first, std::uint32_t count) {
  Box box{{kInfinity, kInfinity, kInfinity}, {-kInfinity, -kInfinity, -kInfinity}};
  for (std::size_t slot = first; slot < first + count; ++slot) {
    const std::int64_t* face = mesh.faces + std::size_t{3} * mesh.order[slot];
    HEADCORE_UNROLL for (std::size_t axis = 0; axis < 3; ++axis) {
      const double a = (mesh.vertices + 3 * face[0])[axis];
      const double b = (mesh.vertices + 3 * face[1])[axis];
      const double c = (mesh.vertices + 3 * face[2])[axis];
      box.lo[axis] = lower(box.lo[axis], lower(lower(a, b), c));
      box.hi[axis] = upper(box.hi[axis], upper(upper(a, b), c));
    }
  }
  return box;
}

template <class Primitives>
void fit_boxes(const Primitives& primitives, Node* nodes, std::size_t count) {
  for (std::size_t i = count; i-- > 0;) {
    Node& node = nodes[i];
    store(node.lo, Vec{kInfinity, kInfinity, kInfinity});
    store(node.hi, Vec{-kInfinity, -kInfinity, -kInfinity});
    for (std::size_t child = 0; child < kLanes; ++child) {
      const std::uint32_t first = node.first[child];
      if (first == 0 && node.count[child] == 0) break;  // the root is nobody's child
      const Box box = node.count[child] != 0 ? leaf_box(primitives, first, node.count[child])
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
