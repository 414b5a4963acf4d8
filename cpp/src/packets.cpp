#include "packets.hpp"

namespace headcore {
namespace detail {

Packets::Packets(Points points) : size(points.size) {
  MortonOrder morton(points);
  std::vector<Range> packets;
  std::vector<Range> pending;
  if (size != 0) pending.push_back({0, static_cast<std::uint32_t>(size)});
  starts.push_back(0);
  while (!pending.empty()) {
    Range range = pending.back();
    pending.pop_back();
    while (range.size() > kPacketBlocks * kLanes) {
      const auto [first, second] = morton.split(range);
      pending.push_back(second);
      range = first;
    }
    packets.push_back(range);
    starts.push_back(starts.back() +
                     static_cast<std::uint32_t>((range.size() + kLanes - 1) / kLanes));
  }

  blocks = Buffer<Block>(starts.back());
  counts = Buffer<std::uint8_t>(starts.back());
  rows = Buffer<std::uint32_t>(starts.back() * kLanes);
  std::size_t block = 0;
  for (const Range& packet : packets) {
    for (std::size_t first = packet.begin; first < packet.end; first += kLanes, ++block) {
      const std::size_t count = std::min(kLanes, packet.end - first);
      counts[block] = static_cast<std::uint8_t>(count);
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const std::uint32_t row = morton[first + std::min(lane, count - 1)];
        rows[block * kLanes + lane] = row;
        for (std::size_t axis = 0; axis < 3; ++axis)
          blocks[block].xyz[axis][lane] = points[row][axis];
      }
    }
  }
}

}  // namespace detail

SortedPoints::SortedPoints(Points points) {
  check_points(points, "points");
  packets_ = std::make_shared<const detail::Packets>(points);
}

std::size_t SortedPoints::size() const { return packets_->size; }

}  // namespace headcore
