// The one tree walk, for points and triangles, for packets and for lone queries.
#pragma once

#include "simd/vectors.hpp"

namespace headcore::detail {
namespace {

/// Visits every leaf that could improve on what `search` has found. A search has:
///   warm                 whether its bounds start tight; if not, the nearest box goes first;
///   gaps(lo, hi)         a lower bound on its squared distance to each of eight boxes;
///   radius()             the greatest squared distance that it still accepts;
///   wants(node, child)   the closer look at one box: 0 to skip it, else a value for leaf();
///   leaf(first, count, wanted).
template <class Search>
HEADCORE_INLINE void traverse(const Node* nodes, Level* stack, Search& search) {
  const Lanes numbers = lane_numbers();
  const Node* node = nodes;
  Lanes gaps = search.gaps(load(node->lo), load(node->hi));
  Level* top = stack;
  while (true) {
    const unsigned near = less_bits(gaps, search.radius());
    if (near == 0) {
      if (top == stack) return;
      --top;
      node = top->node;
      gaps = load(top->gaps);
      continue;
    }
    const unsigned child = lowest_bit(search.warm ? near : ~less_bits(least(gaps), gaps));
    gaps = if_equal(numbers, static_cast<double>(child), kInfinity, gaps);
    const unsigned wanted = search.wants(*node, child);
    if (wanted == 0) continue;
    if (node->count[child] != 0) {
      search.leaf(node->first[child], node->count[child], wanted);
    } else {
      store(top->gaps, gaps);
      top->node = node;
      ++top;
      node = nodes + node->first[child];
      gaps = search.gaps(load(node->lo), load(node->hi));
    }
  }
}

/// The part of a search that is common to packets: blocks of nearby queries, one query a lane.
struct Packet {
  Vec points[kPacketBlocks];
  Lanes bounds[kPacketBlocks];  // the squared distance that each query must beat
  Box box;
  double widest;
  std::size_t size;
  bool warm = false;

  /// Call once `points` is filled.
  HEADCORE_INLINE void fit_box() {
    Vec lo = points[0];
    Vec hi = lo;
    for (std::size_t b = 1; b < size; ++b) {
      lo = min(lo, points[b]);
      hi = max(hi, points[b]);
    }
    box = box_of(lo, hi);
  }

  /// Call whenever `bounds` has changed.
  HEADCORE_INLINE void tighten() {
    Lanes all = bounds[0];
    for (std::size_t b = 1; b < size; ++b) all = max(all, bounds[b]);
    widest = greatest(all);
  }

  [[nodiscard]] HEADCORE_INLINE double radius() const { return widest; }

  [[nodiscard]] HEADCORE_INLINE Lanes gaps(const Vec& lo, const Vec& hi) const {
    return squared_gap(box, lo, hi);
  }

  /// Bit b is set if a query of block b could improve inside the child's box.
  [[nodiscard]] HEADCORE_INLINE unsigned wants(const Node& node, unsigned child) const {
    const Vec lo = repeat(node.lo, child);
    const Vec hi = repeat(node.hi, child);
    unsigned blocks = 0;
    for (std::size_t b = 0; b < size; ++b) {
      blocks |= (less_bits(squared_gap(points[b], lo, hi), bounds[b]) != 0 ? 1U : 0U) << b;
    }
    return blocks;
  }
};

/// The part of a search that is common to lone queries. It holds single values, so where all lanes
/// do the same, the compiler sees that and computes one register.
struct Lone {
  double point[3];
  double bound;
  static constexpr bool warm = false;  // NOLINT(readability-identifier-naming)

  HEADCORE_INLINE void start(const Block& block, std::size_t lane, double squared_bound) {
    for (std::size_t axis = 0; axis < 3; ++axis) point[axis] = block.xyz[axis][lane];
    bound = squared_bound;
  }

  [[nodiscard]] HEADCORE_INLINE double radius() const { return bound; }

  [[nodiscard]] HEADCORE_INLINE Lanes gaps(const Vec& lo, const Vec& hi) const {
    return squared_gap(vec(point), lo, hi);
  }

  static HEADCORE_INLINE unsigned wants(const Node& /*node*/, unsigned /*child*/) { return 1; }
};

/// The bits of a leaf's `count` primitives.
HEADCORE_INLINE unsigned first_bits(std::size_t count) { return (1U << count) - 1; }

/// Copies lane `count - 1` over the lanes after it, as in the block of queries.
HEADCORE_INLINE void pad(Hit& hit, std::size_t count) {
  for (std::size_t lane = count; lane < kLanes; ++lane) {
    hit.squared[lane] = hit.squared[count - 1];
    hit.slot[lane] = hit.slot[count - 1];
  }
}

}  // namespace
}  // namespace headcore::detail
