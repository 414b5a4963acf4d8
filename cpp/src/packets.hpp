// Queries in blocks and packets, and the fixed chunks in which threads share them.
#pragma once

#include <algorithm>

#include "headcore/sorted_points.hpp"
#include "tree.hpp"

namespace headcore::detail {

struct Packets {
  explicit Packets(Points points);

  static constexpr std::size_t kPerChunk = 24;

  [[nodiscard]] std::size_t chunks() const { return (starts.size() + kPerChunk - 2) / kPerChunk; }

  /// The blocks of a chunk.
  [[nodiscard]] Range blocks_of(std::size_t chunk) const {
    return {starts[chunk * kPerChunk],
            starts[std::min((chunk + 1) * kPerChunk, starts.size() - 1)]};
  }

  [[nodiscard]] Job job(std::size_t chunk, bool alone, Level* stack, Hit* hits) const {
    const std::size_t first = chunk * kPerChunk;
    const std::size_t count = std::min(kPerChunk, starts.size() - 1 - first);
    return {blocks.data(), counts.data(), starts.data() + first, count, alone, stack, hits};
  }

  /// Where a lane's query stood in the caller's array.
  [[nodiscard]] std::size_t row(std::size_t block, std::size_t lane) const {
    return rows[block * kLanes + lane];
  }

  /// Calls visit(block, lane) for each query of some blocks.
  template <class Visit>
  void for_each_query(Range some, const Visit& visit) const {
    for (std::size_t block = some.begin; block < some.end; ++block) {
      for (std::size_t lane = 0, count = counts[block]; lane < count; ++lane) visit(block, lane);
    }
  }

  std::size_t size;
  std::vector<std::uint32_t> starts;  // each packet's first block, then the number of blocks
  Buffer<Block> blocks;
  Buffer<std::uint8_t> counts;
  Buffer<std::uint32_t> rows;

 private:
  void allocate();

  template <class RowAt>
  void fill(Points points, Range packet, std::size_t block, const RowAt& row_at) const;
};

}  // namespace headcore::detail
