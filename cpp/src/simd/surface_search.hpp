// The searches on triangles: nearest triangle, closest point, and refinement sums.
#pragma once

#include "simd/place_triangles.hpp"
#include "simd/traverse.hpp"
#include "simd/triangle.hpp"

namespace headcore::detail {
namespace {

/// Lets the lanes of `points` try one triangle.
HEADCORE_INLINE void try_triangle(const TreeView& tree, std::size_t slot, const Vec& points,
                                  Lanes& best, Lanes& slots) {
  HEADCORE_COUNT(triangles);
  const Lanes squared = Place(tree.frames[slot], points).squared_distance();
  slots = if_less(squared, best, static_cast<double>(static_cast<std::int64_t>(slot)), slots);
  best = min(squared, best);
}

/// The bits of a leaf's triangles whose boxes are nearer to `from`, a point or a box, than
/// `radius`.
template <class From>
HEADCORE_INLINE unsigned near_triangles(const TreeView& tree, std::size_t first, std::size_t count,
                                        const From& from, In radius) {
  unsigned near = 0;
  HEADCORE_UNROLL for (std::size_t i = 0; i < kTriangleLeaf; i += kLanes) {
    const Lanes gaps = squared_gap(from, load(tree.lo, first + i), load(tree.hi, first + i));
    near |= less_bits(gaps, radius) << i;
  }
  return near & first_bits(count);
}

struct PacketSurfaceSearch : Packet {
  const TreeView* tree;
  Lanes slots[kPacketBlocks];
  Box boxes[kPacketBlocks];

  /// Culls for several blocks before it measures for any: one long loop mispredicts its end once.
  HEADCORE_INLINE void leaf(std::size_t first, std::size_t count, unsigned blocks) {
    open_leaf(*tree, first, count);
    while (blocks != 0) {
      std::uint64_t pairs = 0;
      unsigned chosen[64 / kTriangleLeaf];
      for (std::size_t i = 0; i < 64 / kTriangleLeaf && blocks != 0; ++i, blocks &= blocks - 1) {
        const unsigned b = chosen[i] = lowest_bit(blocks);
        const std::uint64_t near =
            near_triangles(*tree, first, count, boxes[b], greatest(bounds[b]));
        pairs |= near << (i * kTriangleLeaf);
      }
      for (; pairs != 0; pairs &= pairs - 1) {
        const unsigned pair = lowest_bit(pairs);
        const unsigned b = chosen[pair / kTriangleLeaf];
        try_triangle(*tree, first + pair % kTriangleLeaf, points[b], bounds[b], slots[b]);
      }
    }
    tighten();
  }
};

struct LoneSurfaceSearch : Lone {
  const TreeView* tree;
  Lanes slots;

  HEADCORE_INLINE void leaf(std::size_t first, std::size_t count, unsigned /*wanted*/) {
    open_leaf(*tree, first, count);
    for (unsigned near = near_triangles(*tree, first, count, point, bound); near != 0;
         near &= near - 1) {
      try_triangle(*tree, first + lowest_bit(near), point, bound, slots);
    }
  }
};

HEADCORE_INLINE std::size_t slot_of(const Hit& hit, std::size_t lane) {
  return static_cast<std::size_t>(static_cast<std::int64_t>(hit.slot[lane]));
}

HEADCORE_INLINE Vec queries_of(const Block& block, const Affine* move) {
  return move == nullptr ? load(block.xyz) : moved(*move, load(block.xyz));
}

inline void nearest_triangles_alone(const TreeView& tree, const Job& job, const Affine* move,
                                    bool warm) {
  LoneSurfaceSearch search;
  search.tree = &tree;
  std::size_t seed = 0;
  for (std::size_t b = job.starts[0]; b < job.starts[job.packets]; ++b) {
    Block block;
    store(block.xyz, queries_of(job.blocks[b], move));
    Hit& hit = job.hits[b - job.starts[0]];
    for (std::size_t lane = 0; lane < job.counts[b]; ++lane) {
      search.point = repeat(block.xyz, lane);
      search.bound = kInfinity;
      search.slots = 0.0;
      try_triangle(tree, warm ? slot_of(hit, lane) : seed, search.point, search.bound,
                   search.slots);
      traverse(tree.nodes, job.stack, search);
      hit.squared[lane] = first_lane(search.bound);
      hit.slot[lane] = first_lane(search.slots);
      seed = slot_of(hit, lane);
    }
    pad(hit, job.counts[b]);
  }
}

inline void nearest_triangles(const TreeView& tree, const Job& job, const Affine* move, bool warm) {
  if (job.alone) {
    nearest_triangles_alone(tree, job, move, warm);
    return;
  }
  PacketSurfaceSearch search;
  search.tree = &tree;
  std::size_t seed = 0;
  for (std::size_t packet = 0; packet < job.packets; ++packet) {
    const Block* blocks = job.blocks + job.starts[packet];
    Hit* hits = job.hits + (job.starts[packet] - job.starts[0]);
    search.size = job.starts[packet + 1] - job.starts[packet];
    for (std::size_t b = 0; b < search.size; ++b) {
      const Vec points = queries_of(blocks[b], move);
      Lanes best = kInfinity;
      Lanes found = 0.0;
      try_triangle(tree, warm ? slot_of(hits[b], kLanes / 2) : seed, points, best, found);
      search.points[b] = points;
      search.boxes[b] = box_of(points, points);
      search.bounds[b] = best;
      search.slots[b] = found;
    }
    search.fit_box();
    search.tighten();
    traverse(tree.nodes, job.stack, search);
    for (std::size_t b = 0; b < search.size; ++b) {
      store(hits[b].squared, search.bounds[b]);
      store(hits[b].slot, search.slots[b]);
    }
    seed = slot_of(hits[search.size - 1], kLanes - 1);
  }
}

/// Calls visit(frame, apart) once per triangle that `hit` names; `apart` is 0 in the lanes it won.
template <class Visit>
HEADCORE_INLINE void for_each_winner(const TreeView& tree, const Hit& hit, Visit&& visit) {
  const Lanes slots = load(hit.slot);
  for (unsigned left = first_bits(kLanes); left != 0;) {
    const unsigned lane = lowest_bit(left);
    const Lanes apart = (slots - hit.slot[lane]) * (slots - hit.slot[lane]);
    visit(tree.frames[slot_of(hit, lane)], apart);
    left &= less_bits(0.0, apart);
  }
}

inline void locate(const TreeView& tree, const Block& queries, const Hit& hit, Block& points,
                   Block& weights) {
  const Vec from = load(queries.xyz);
  Vec all_points = from;
  Vec all_weights = from;
  for_each_winner(tree, hit, [&](const Frame<double>& frame, In apart) {
    const Place place(frame, from);
    const Vec w = corner_weights(frame, place);
    const Vec flat{fma(w.y, frame.right.run, w.x * -frame.left.run), (w.z - 1.0) * frame.height, 0};
    all_points = if_less(0.0, apart, all_points, unframed(frame, flat) + vec(frame.origin));
    all_weights = if_less(0.0, apart, all_weights, w);
  });
  store(points.xyz, all_points);
  store(weights.xyz, all_weights);
}

inline void sum_moments(const TreeView& tree, const Job& job, const Affine& move, double limit,
                        Moments& sums) {
  Lanes totals[7][8];  // the upper triangle of f f', then f d
  for (auto& row : totals) {
    for (Lanes& total : row) total = 0.0;
  }
  for (std::size_t b = job.starts[0]; b < job.starts[job.packets]; ++b) {
    const Hit& hit = job.hits[b - job.starts[0]];
    const Vec from = queries_of(job.blocks[b], &move);
    Vec offset = from;
    for_each_winner(tree, hit, [&](const Frame<double>& frame, In apart) {
      offset = if_less(0.0, apart, offset, unframed(frame, Place(frame, from).offset()));
    });
    const Lanes squared = load(hit.squared);
    const Lanes distance = sqrt(squared);
    const Lanes counted = if_less(lane_numbers(), static_cast<double>(job.counts[b]),
                                  if_less(limit, squared, 0.0, -1.0), 0.0);
    const Vec n = offset * (counted * inverse(distance));
    const Vec y = from - offset;
    const Vec turn = cross(y, n);
    const Lanes row[8] = {dot(n, y), turn.x, turn.y, turn.z, n.x, n.y, n.z, distance};
    HEADCORE_UNROLL for (std::size_t i = 0; i < 7; ++i) {
      HEADCORE_UNROLL for (std::size_t j = i; j < 8; ++j) {
        totals[i][j] = fma(row[i], row[j], totals[i][j]);
      }
    }
  }
  for (std::size_t i = 0; i < 7; ++i) {
    for (std::size_t j = i; j < 7; ++j) sums.ff[i][j] = sums.ff[j][i] = sum(totals[i][j]);
    sums.fd[i] = sum(totals[i][7]);
  }
}

}  // namespace
}  // namespace headcore::detail
