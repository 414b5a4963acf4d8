// The kernels that give a tree its boxes, and triangles the centres that it groups them by.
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

/// A triangle's box, with x, y and z in the first three lanes.
struct FaceBox {
  Lanes lo, hi;

  HEADCORE_INLINE FaceBox(const double* vertices, const std::int64_t* face) {
    const Lanes a = load_three(vertices + 3 * face[0]);
    const Lanes b = load_three(vertices + 3 * face[1]);
    const Lanes c = load_three(vertices + 3 * face[2]);
    lo = min(min(a, b), c);
    hi = max(max(a, b), c);
  }
};

inline void centre_triangles(const double* vertices, const std::int64_t* faces, std::size_t count,
                             double* centres) {
  for (std::size_t i = 0; i < 3 * count; i += 3) {
    const FaceBox box(vertices, faces + i);
    store_three(centres + i, 0.5 * (box.lo + box.hi));
  }
}

HEADCORE_INLINE Box leaf_box(const Triangles& mesh, std::uint32_t first, std::uint32_t count) {
  Lanes lo = kInfinity;
  Lanes hi = -kInfinity;
  for (std::size_t slot = first; slot < first + count; ++slot) {
    const FaceBox face(mesh.vertices, mesh.faces + std::size_t{3} * mesh.order[slot]);
    lo = min(lo, face.lo);
    hi = max(hi, face.hi);
  }
  Box box;
  store_three(box.lo, lo);
  store_three(box.hi, hi);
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
