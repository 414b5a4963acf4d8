// The points within a radius of each query. A packet's finds are sorted once for all its queries.
#pragma once

#include <cmath>
#include <numeric>

#include "bits.hpp"
#include "headcore/kdtree.hpp"
#include "packets.hpp"
#include "parallel.hpp"

namespace headcore::detail {

/// The points near one packet, by rising index, with a bit for each query that a point is near.
class PacketFinds {
 public:
  PacketFinds(const Tree& tree, const Cloud& view) : tree_(tree), view_(view), stack_(tree.depth) {}

  void search(const Packets& packets, Range blocks, Span<const double> radii) {
    std::array<Hit, kRadiusBlocks> bounds{};  // a lane without a query keeps 0, and finds nothing
    packets.for_each_query(blocks, [&](std::size_t block, std::size_t lane) {
      const double radius = radii[radii.size == 1 ? 0 : packets.row(block, lane)];
      bounds[block - blocks.begin].squared[lane] = std::nextafter(radius * radius, HUGE_VAL);
    });
    order_.clear();
    queries_.clear();
    kernels().points_within(view_, stack_.data(), packets.blocks.data() + blocks.begin,
                            bounds.data(), blocks.size(), {take, this});
    sort_by_key(order_.data(), order_.size());
  }

  /// Calls visit(bit of the query, index of the point) for each pair.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const std::uint64_t entry : order_) {
      for (std::uint64_t bits = queries_[static_cast<std::uint32_t>(entry)]; bits != 0;
           bits &= bits - 1) {
        visit(lowest_bit(bits), static_cast<std::uint32_t>(entry >> 32U));
      }
    }
  }

 private:
  static void take(void* context, std::size_t first, std::size_t count,
                   const std::uint64_t* queries) {
    auto& self = *static_cast<PacketFinds*>(context);
    for (std::size_t i = 0; i < count; ++i) {
      if (queries[i] == 0) continue;
      self.order_.push_back(std::uint64_t{self.tree_.order[first + i]} << 32U |
                            self.queries_.size());
      self.queries_.push_back(queries[i]);
    }
  }

  const Tree& tree_;
  const Cloud& view_;
  Buffer<Level> stack_;
  std::vector<std::uint64_t> order_;  // index << 32 | place in queries_
  std::vector<std::uint64_t> queries_;
};

/// A job's packets, with those that are too large for one search cut in half.
inline std::vector<Range> pieces_of(const Job& job) {
  static_assert(kPacketBlocks <= 2 * kRadiusBlocks);
  std::vector<Range> pieces;
  for (std::size_t packet = 0; packet < job.packets; ++packet) {
    Range rest{job.starts[packet], job.starts[packet + 1]};
    if (rest.size() > kRadiusBlocks) {
      pieces.push_back({rest.begin, rest.begin + rest.size() / 2});
      rest.begin = pieces.back().end;
    }
    pieces.push_back(rest);
  }
  return pieces;
}

inline Neighbourhoods search_radius(const Tree& tree, const Cloud& view, const Packets& packets,
                                    Span<const double> radii, const Execution& execution) {
  Neighbourhoods all{std::vector<std::int64_t>(packets.size + 1), {}};
  std::vector<std::vector<std::uint32_t>> by_chunk(packets.chunks());  // query after query
  parallel_for(packets.chunks(), execution, [&](std::size_t chunk) {
    PacketFinds finds(tree, view);
    std::vector<std::uint32_t>& kept = by_chunk[chunk];
    for (const Range blocks : pieces_of(packets.job(chunk, false, nullptr, nullptr))) {
      finds.search(packets, blocks, radii);
      std::array<std::size_t, kRadiusBlocks * kLanes> next{};
      finds.for_each([&](unsigned query, std::uint32_t /*index*/) { ++next[query]; });
      std::size_t end = kept.size();
      packets.for_each_query(blocks, [&](std::size_t block, std::size_t lane) {
        std::size_t& count = next[(block - blocks.begin) * kLanes + lane];
        all.starts[packets.row(block, lane) + 1] = static_cast<std::int64_t>(count);
        const std::size_t start = end;
        end += count;
        count = start;
      });
      kept.resize(end);
      finds.for_each([&](unsigned query, std::uint32_t index) { kept[next[query]++] = index; });
    }
  });
  std::partial_sum(all.starts.begin(), all.starts.end(), all.starts.begin());
  all.indices.resize(static_cast<std::size_t>(all.starts.back()));
  for (std::size_t chunk = 0; chunk < by_chunk.size(); ++chunk) {
    auto next = by_chunk[chunk].begin();
    packets.for_each_query(packets.blocks_of(chunk), [&](std::size_t block, std::size_t lane) {
      const std::size_t row = packets.row(block, lane);
      const std::int64_t count = all.starts[row + 1] - all.starts[row];
      std::copy_n(next, count, all.indices.begin() + all.starts[row]);
      next += count;
    });
  }
  return all;
}

}  // namespace headcore::detail
