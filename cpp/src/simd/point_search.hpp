// The searches on points: the k nearest, and all within a radius.
#pragma once

#include "simd/traverse.hpp"

namespace headcore::detail {
namespace {

/// Each lane keeps its K best in order, and a candidate sinks through them without a branch.
template <std::size_t K>
struct PacketPointSearch : Packet {
  const Cloud* cloud;
  Hit* hits;

  HEADCORE_INLINE void leaf(std::size_t first, std::size_t count, unsigned blocks) {
    for (; blocks != 0; blocks &= blocks - 1) {
      const unsigned b = lowest_bit(blocks);
      Lanes best[K];
      Lanes slots[K];
      HEADCORE_UNROLL for (std::size_t j = 0; j < K; ++j) {
        best[j] = load(hits[b * K + j].squared);
        slots[j] = load(hits[b * K + j].slot);
      }
      const Vec from = points[b];
      Lanes next = static_cast<double>(static_cast<std::int64_t>(first));
      for (std::size_t i = first; i < first + count; ++i, next = next + 1.0) {
        const Lanes squared = squared_length(from - repeat(cloud->xyz, i));
        HEADCORE_UNROLL for (std::size_t j = K - 1; j > 0; --j) {
          slots[j] = if_less(squared, best[j - 1], slots[j - 1],
                             if_less(squared, best[j], next, slots[j]));
          best[j] = clamp(squared, best[j - 1], best[j]);
        }
        slots[0] = if_less(squared, best[0], next, slots[0]);
        best[0] = min(squared, best[0]);
      }
      HEADCORE_UNROLL for (std::size_t j = 0; j < K; ++j) {
        store(hits[b * K + j].squared, best[j]);
        store(hits[b * K + j].slot, slots[j]);
      }
      bounds[b] = best[K - 1];
    }
    tighten();
  }
};

template <std::size_t K>
void nearest_points_in_packets(const Cloud& cloud, const Job& job, double squared_bound) {
  PacketPointSearch<K> search;
  search.cloud = &cloud;
  for (std::size_t packet = 0; packet < job.packets; ++packet) {
    search.hits = job.hits + (job.starts[packet] - job.starts[0]) * K;
    search.size = job.starts[packet + 1] - job.starts[packet];
    for (std::size_t b = 0; b < search.size; ++b) {
      search.points[b] = load(job.blocks[job.starts[packet] + b].xyz);
      search.bounds[b] = squared_bound;
      for (std::size_t j = 0; j < K; ++j) {
        store(search.hits[b * K + j].squared, squared_bound);
        store(search.hits[b * K + j].slot, -1.0);
      }
    }
    search.fit_box();
    search.tighten();
    traverse(cloud.nodes, job.stack, search);
  }
}

/// The lanes hold a leaf's points; the best are kept in order in plain arrays.
struct LonePointSearch : Lone {
  const Cloud* cloud;
  std::size_t k;
  std::size_t filled;
  double best[kLanes + kMaxLoneK];  // the first eight lie below any distance
  double slots[kLanes + kMaxLoneK];

  HEADCORE_INLINE void leaf(std::size_t first, std::size_t count, unsigned /*wanted*/) {
    double squared[kLeaf];
    Lanes nearest = kInfinity;
    unsigned near = 0;
    HEADCORE_UNROLL for (std::size_t i = 0; i < kLeaf; i += kLanes) {
      const Lanes lanes =
          if_less(lane_numbers() + static_cast<double>(i),
                  static_cast<double>(static_cast<std::int64_t>(count)),
                  squared_length(vec(point) - load(cloud->xyz, first + i)), kInfinity);
      store(squared + i, lanes);
      nearest = min(nearest, lanes);
      near |= less_bits(lanes, bound) << i;
    }
    if (near == 0) return;
    if (k == 1) {
      best[kLanes] = least(nearest);
      unsigned farther = 0;
      HEADCORE_UNROLL for (std::size_t i = 0; i < kLeaf; i += kLanes) {
        farther |= less_bits(best[kLanes], load(squared + i)) << i;
      }
      slots[kLanes] = static_cast<double>(static_cast<std::int64_t>(first + lowest_bit(~farther)));
    } else {
      for (; near != 0; near &= near - 1) {
        const unsigned i = lowest_bit(near);
        insert(squared[i], static_cast<double>(static_cast<std::int64_t>(first + i)));
      }
    }
    bound = best[kLanes + k - 1];
  }

  /// Moves the farther ones up a place, eight at a time from the last that is filled.
  HEADCORE_INLINE void insert(double squared, double slot) {
    filled += filled < k ? 1 : 0;
    for (std::size_t j = (filled + kLanes - 1) / kLanes * kLanes; j != 0; j -= kLanes) {
      const Lanes these = load(best + j);
      const Lanes their_slots = load(slots + j);
      const Lanes shifted = shift_up(load(best + j - kLanes), these);
      store(slots + j, if_less(squared, shifted, shift_up(load(slots + j - kLanes), their_slots),
                               if_less(squared, these, slot, their_slots)));
      store(best + j, clamp(squared, shifted, these));
      if (k > 4 * kLanes && first_lane(shifted) <= squared)
        return;  // for few, the branch costs more
    }
  }
};

inline void nearest_points_alone(const Cloud& cloud, const Job& job, std::size_t k,
                                 double squared_bound) {
  LonePointSearch search;
  search.cloud = &cloud;
  search.k = k;
  store(search.best, -1.0);
  store(search.slots, -1.0);
  for (std::size_t b = job.starts[0]; b < job.starts[job.packets]; ++b) {
    Hit* hits = job.hits + (b - job.starts[0]) * k;
    for (std::size_t lane = 0; lane < job.counts[b]; ++lane) {
      search.start(job.blocks[b], lane, squared_bound);
      search.filled = 0;
      for (std::size_t j = kLanes; j < kLanes + k; j += kLanes) {
        store(search.best + j, squared_bound);
        store(search.slots + j, -1.0);
      }
      traverse(cloud.nodes, job.stack, search);
      for (std::size_t j = 0; j < k; ++j) {
        hits[j].squared[lane] = search.best[kLanes + j];
        hits[j].slot[lane] = search.slots[kLanes + j];
      }
    }
  }
}

template <std::size_t K = 1>
void nearest_points(const Cloud& cloud, const Job& job, std::size_t k, double squared_bound) {
  if (k == K && !job.alone) {
    nearest_points_in_packets<K>(cloud, job, squared_bound);
  } else if constexpr (K < kMaxPacketK) {
    nearest_points<K + 1>(cloud, job, k, squared_bound);
  } else {
    nearest_points_alone(cloud, job, k, squared_bound);
  }
}

struct PacketRadiusSearch : Packet {
  const Cloud* cloud;
  Sink sink;

  HEADCORE_INLINE void leaf(std::size_t first, std::size_t count, unsigned blocks) const {
    std::uint64_t queries[kLeaf] = {};
    for (; blocks != 0; blocks &= blocks - 1) {
      const unsigned b = lowest_bit(blocks);
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint64_t near =
            less_bits(squared_length(points[b] - repeat(cloud->xyz, first + i)), bounds[b]);
        queries[i] |= near << (b * kLanes);
      }
    }
    sink.take(sink.context, first, count, queries);
  }
};

inline void points_within(const Cloud& cloud, Level* stack, const Block* blocks, const Hit* bounds,
                          std::size_t count, Sink sink) {
  if (count == 0) return;
  PacketRadiusSearch search;
  search.cloud = &cloud;
  search.sink = sink;
  search.warm = true;
  search.size = count;
  for (std::size_t b = 0; b < count; ++b) {
    search.points[b] = load(blocks[b].xyz);
    search.bounds[b] = load(bounds[b].squared);
  }
  search.fit_box();
  search.tighten();
  traverse(cloud.nodes, stack, search);
}

}  // namespace
}  // namespace headcore::detail
