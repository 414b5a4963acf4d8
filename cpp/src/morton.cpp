#include "morton.hpp"

#include <algorithm>
#include <array>

namespace headcore::detail {
namespace {

constexpr unsigned kBits = 10;  // per axis, and per pass of the sort
constexpr std::size_t kCells = std::size_t{1} << kBits;
constexpr unsigned kKeyShift = 32;

/// Each cell number with two zeros after every bit.
constexpr std::array<std::uint32_t, kCells> kSpread = [] {
  std::array<std::uint32_t, kCells> spread{};
  for (std::uint32_t cell = 0; cell < kCells; ++cell) {
    for (unsigned bit = 0; bit < kBits; ++bit) spread[cell] |= (cell >> bit & 1U) << (3 * bit);
  }
  return spread;
}();

std::size_t digit(std::uint64_t entry, unsigned pass) {
  return entry >> (kKeyShift + pass * kBits) & (kCells - 1);
}

}  // namespace

void sort_by_key(std::uint64_t* entries, std::size_t count) {
  if (count < 96) {
    std::sort(entries, entries + count);
    return;
  }
  std::array<std::array<std::uint32_t, kCells>, 3> starts{};
  const Buffer<std::uint64_t> spare(count);
  for (std::size_t i = 0; i < count; ++i) {
    spare[i] = entries[i];
    for (unsigned pass = 0; pass < 3; ++pass) ++starts[pass][digit(entries[i], pass)];
  }
  std::array<std::uint32_t, 3> totals{};
  for (std::size_t cell = 0; cell < kCells; ++cell) {
    for (unsigned pass = 0; pass < 3; ++pass) {
      totals[pass] += std::exchange(starts[pass][cell], totals[pass]);
    }
  }
  std::uint64_t* from = spare.data();
  std::uint64_t* to = entries;
  for (unsigned pass = 0; pass < 3; ++pass, std::swap(from, to)) {
    for (std::size_t i = 0; i < count; ++i) to[starts[pass][digit(from[i], pass)]++] = from[i];
  }
}

MortonOrder::MortonOrder(Points points, Thin thin)
    : points_(points), thin_(std::move(thin)), entries_(points.size) {
  for (std::size_t i = 0; i < points.size; ++i) entries_[i] = i;
}

void MortonOrder::encode(Range& range) {
  std::uint64_t* entries = entries_.data() + range.begin;
  std::array<double, 3> lo{kMaxCoordinate, kMaxCoordinate, kMaxCoordinate};
  std::array<double, 3> hi{-kMaxCoordinate, -kMaxCoordinate, -kMaxCoordinate};
  const std::size_t count = range.size();
  for (std::size_t i = 0; i < count; ++i) {
    entries[i] = static_cast<std::uint32_t>(entries[i]);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      lo[axis] = std::min(points_[entries[i]][axis], lo[axis]);
      hi[axis] = std::max(points_[entries[i]][axis], hi[axis]);
    }
  }
  const double extent = std::max({hi[0] - lo[0], hi[1] - lo[1], hi[2] - lo[2]});
  if (extent < 1e-300) {  // one place: any balanced split is as good as another
    if (thin_) range.end = range.begin + static_cast<std::uint32_t>(thin_({entries, count}));
    for (std::uint64_t i = 0; i < range.size(); ++i) entries[i] |= i << kKeyShift;
    return;
  }
  const double scale = (kCells - 0.5) / extent;
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t code = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto cell = static_cast<int>((points_[entries[i]][axis] - lo[axis]) * scale);
      code |= kSpread[static_cast<std::size_t>(cell)] << axis;
    }
    entries[i] |= code << kKeyShift;
  }
  sort_by_key(entries, count);
}

std::pair<Range, Range> MortonOrder::split(Range range) {
  const auto differing = [&] {
    return (entries_[range.begin] ^ entries_[range.end - 1]) >> kKeyShift;
  };
  if (differing() == 0) encode(range);
  std::uint64_t lower_bits = differing();
  if (lower_bits == 0) return {range, {range.end, range.end}};
  for (unsigned shift = 1; shift < 32; shift *= 2) lower_bits |= lower_bits >> shift;
  const std::uint64_t bit = (lower_bits ^ lower_bits >> 1U) << kKeyShift;

  std::uint32_t last_clear = range.begin;  // a binary search without branches
  for (std::uint32_t size = range.size(); size > 1; size -= size / 2) {
    last_clear += (entries_[last_clear + size / 2] & bit) == 0 ? size / 2 : 0;
  }
  return {{range.begin, last_clear + 1}, {last_clear + 1, range.end}};
}

}  // namespace headcore::detail
