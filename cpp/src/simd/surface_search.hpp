// The search for the nearest triangle, and the closest point on it.
#pragma once

#include "simd/place_triangles.hpp"
#include "simd/traverse.hpp"

namespace headcore::detail {
namespace {

/// Lets the lanes of `points` try one triangle.
HEADCORE_INLINE void try_triangle(const Frame<double>& frame, std::size_t slot, const Vec& points,
                                  Lanes& best, Lanes& slots) {
  HEADCORE_COUNT(triangles);
  const Lanes squared = Place(frame, points).squared_distance();
  slots = if_less(squared, best, static_cast<double>(static_cast<std::int64_t>(slot)), slots);
  best = min(squared, best);
}

/// The bits of a leaf's triangles whose boxes are nearer to `from`, a point or a box, than
/// `radius`.
template <class From>
HEADCORE_INLINE unsigned near_triangles(const Triangles& mesh, std::size_t at, std::size_t count,
                                        const From& from, In radius) {
  unsigned near = 0;
  HEADCORE_UNROLL for (std::size_t i = 0; i < kLeaf; i += kLanes) {
    const Lanes gaps = squared_gap(from, load(mesh.lo, at + i), load(mesh.hi, at + i));
    near |= less_bits(gaps, radius) << i;
  }
  return near & first_bits(count);
}

/// Leaves only list the triangles that each block must try. A warm search needs no answer to go
/// on, so its list grows long: the frames have time to arrive, and one loop mispredicts its end
/// once.
struct PacketSurfaceSearch : Packet {
  struct Due {
    std::uint32_t first, at, block;
    std::uint32_t triangles;  // a bit for each slot from `first`
  };
  static constexpr std::size_t kMostDue = 64;
  /// Triangles in a round of that loop. Two overlap well, but spill from narrower registers.
  static constexpr std::size_t kTogether = kParts == 1 ? 2 : 1;

  const Triangles* mesh;
  Lanes slots[kPacketBlocks];
  Box boxes[kPacketBlocks];
  double radii[kPacketBlocks];  // each block's widest bound at the start
  Due due[kMostDue + kPacketBlocks];
  std::size_t waiting = 0;

  HEADCORE_INLINE void leaf(std::uint32_t first, std::size_t count, unsigned blocks) {
    const std::size_t at = open_leaf(*mesh, first);
    prefetch<kLeaf * 3 / 4 * sizeof(Frame<double>)>(mesh->frames + at);
    for (; blocks != 0; blocks &= blocks - 1) {
      const unsigned b = lowest_bit(blocks);
      const double radius = warm ? radii[b] : greatest(bounds[b]);
      const unsigned near = near_triangles(*mesh, at, count, boxes[b], radius);
      due[waiting] = {first, static_cast<std::uint32_t>(at), b, near};
      waiting += near != 0 ? 1 : 0;
    }
    if (!warm || waiting >= kMostDue) measure();
    if (!warm) tighten();
  }

  HEADCORE_INLINE void measure() {
    const Frame<double>* frames = mesh->frames;
    const Due* const end = due + waiting;
    for (Due* next = due; next != end;) {
      const auto [first, at, b, near] = *next;
      std::uint32_t rest = near;
      std::size_t chosen[kTogether];
      HEADCORE_UNROLL for (std::size_t& i : chosen) {
        i = lowest_bit(rest != 0 ? rest : near);
        rest &= rest - 1;
      }
      next->triangles = rest;
      next += rest == 0 ? 1 : 0;
      Lanes best = bounds[b];
      Lanes found = slots[b];
      HEADCORE_UNROLL for (const std::size_t i : chosen) {
        try_triangle(frames[at + i], first + i, points[b], best, found);
      }
      bounds[b] = best;
      slots[b] = found;
    }
    waiting = 0;
  }
};

struct LoneSurfaceSearch : Lone {
  const Triangles* mesh;
  double slot;

  HEADCORE_INLINE void leaf(std::size_t first, std::size_t count, unsigned /*wanted*/) {
    const std::size_t at = open_leaf(*mesh, first);
    for (unsigned near = near_triangles(*mesh, at, count, vec(point), bound); near != 0;
         near &= near - 1) {
      measure(at + lowest_bit(near), first + lowest_bit(near));
    }
  }

  HEADCORE_INLINE void measure(std::size_t at, std::size_t triangle) {
    Lanes best = bound;
    Lanes slots = slot;
    try_triangle(mesh->frames[at], triangle, vec(point), best, slots);
    bound = first_lane(best);
    slot = first_lane(slots);
  }
};

HEADCORE_INLINE std::size_t slot_of(const Hit& hit, std::size_t lane) {
  return static_cast<std::size_t>(static_cast<std::int64_t>(hit.slot[lane]));
}

HEADCORE_INLINE Vec queries_of(const Block& block, const Affine* move) {
  return move == nullptr ? load(block.xyz) : moved(*move, load(block.xyz));
}

inline void search_alone(const Triangles& mesh, const Job& job, const Affine* move, bool warm) {
  LoneSurfaceSearch search;
  search.mesh = &mesh;
  std::size_t seed = 0;
  for (std::size_t b = job.starts[0]; b < job.starts[job.packets]; ++b) {
    Block block;
    store(block.xyz, queries_of(job.blocks[b], move));
    Hit& hit = job.hits[b - job.starts[0]];
    for (std::size_t lane = 0; lane < job.counts[b]; ++lane) {
      search.start(block, lane, warm ? hit.squared[lane] : kInfinity);
      search.slot = warm ? hit.slot[lane] : 0.0;
      if (!warm) search.measure(open_leaf(mesh, seed), seed);
      traverse(mesh.nodes, job.stack, search);
      hit.squared[lane] = search.bound;
      hit.slot[lane] = search.slot;
      seed = slot_of(hit, lane);
    }
    pad(hit, job.counts[b]);
  }
}

inline void search_in_packets(const Triangles& mesh, const Job& job, const Affine* move,
                              bool warm) {
  PacketSurfaceSearch search;
  search.mesh = &mesh;
  search.warm = warm;
  std::size_t seed = 0;
  for (std::size_t packet = 0; packet < job.packets; ++packet) {
    const Block* blocks = job.blocks + job.starts[packet];
    Hit* hits = job.hits + (job.starts[packet] - job.starts[0]);
    search.size = job.starts[packet + 1] - job.starts[packet];
    const Frame<double>& start = mesh.frames[open_leaf(mesh, seed)];
    for (std::size_t b = 0; b < search.size; ++b) {
      const Vec points = queries_of(blocks[b], move);
      Lanes best = warm ? load(hits[b].squared) : kInfinity;
      Lanes found = warm ? load(hits[b].slot) : 0.0;
      if (!warm) try_triangle(start, seed, points, best, found);
      search.points[b] = points;
      search.boxes[b] = box_of(points, points);
      search.radii[b] = greatest(best);
      search.bounds[b] = best;
      search.slots[b] = found;
    }
    search.fit_box();
    search.tighten();
    traverse(mesh.nodes, job.stack, search);
    search.measure();
    for (std::size_t b = 0; b < search.size; ++b) {
      store(hits[b].squared, search.bounds[b]);
      store(hits[b].slot, search.slots[b]);
    }
    seed = slot_of(hits[search.size - 1], kLanes - 1);
  }
}

/// A `warm` search starts from job.hits: for each query, a point of the surface. A cold one starts
/// from the triangle that the query before it found.
inline void search(const Triangles& mesh, const Job& job, const Affine* move, bool warm) {
  (job.alone ? search_alone : search_in_packets)(mesh, job, move, warm);
}

inline void nearest_triangles(const Triangles& mesh, const Job& job) {
  search(mesh, job, nullptr, false);
}

inline void locate(const Triangles& mesh, const Block& queries, const Hit& hit, Block& points,
                   Block& weights) {
  const Frame<Lanes> frame = load(mesh.frames, hit);
  const Vec w = corner_weights(frame, Place(frame, load(queries.xyz)));
  const Vec flat{fma(w.y, run_of(frame.right), w.x * -run_of(frame.left)),
                 (w.z - 1.0) * frame.height, 0};
  store(points.xyz, unframed(frame, flat) + vec(frame.origin));
  store(weights.xyz, w);
}

}  // namespace
}  // namespace headcore::detail
