#include "packets.hpp"

namespace headcore {
namespace detail {

Packets::Packets(Points points) : size(points.size) {
  if (size <= kFewQueries) {
    starts = {0, static_cast<std::uint32_t>((size + kLanes - 1) / kLanes)};
    allocate();
    fill(points, {0, static_cast<std::uint32_t>(size)}, 0, [](std::size_t i) { return i; });
    return;
  }
  MortonOrder morton(points);
  std::vector<Range> packets;
  std::vector<Range> pending{{0, static_cast<std::uint32_t>(size)}};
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
  allocate();
  for (std::size_t i = 0; i < packets.size(); ++i) {
    fill(points, packets[i], starts[i], [&](std::size_t position) { return morton[position]; });
  }
}

void Packets::allocate() {
  blocks = Buffer<Block>(starts.back());
  counts = Buffer<std::uint8_t>(starts.back());
  rows = Buffer<std::uint32_t>(starts.back() * kLanes);
}

template <class RowAt>
void Packets::fill(Points points, Range packet, std::size_t block, const RowAt& row_at) const {
  for (std::size_t first = packet.begin; first < packet.end; first += kLanes, ++block) {
    const std::size_t count = std::min(kLanes, packet.end - first);
    counts[block] = static_cast<std::uint8_t>(count);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const std::size_t row = row_at(first + std::min(lane, count - 1));
      rows[block * kLanes + lane] = static_cast<std::uint32_t>(row);
      for (std::size_t axis = 0; axis < 3; ++axis)
        blocks[block].xyz[axis][lane] = points[row][axis];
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
