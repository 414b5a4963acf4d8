// Spatial order: Morton codes, a radix sort, and splits at the highest bit that differs.
#pragma once

#include <functional>
#include <utility>

#include "buffer.hpp"
#include "headcore/views.hpp"

namespace headcore::detail {

struct Range {
  std::uint32_t begin, end;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
};

/// Sorts values by bits 32 to 61, keeping the order of equal ones.
void sort_by_key(std::uint64_t* entries, std::size_t count);

/// Puts points in order as its ranges are split. A range whose codes are all equal, as happens
/// round a far outlier, gets new codes from its own box, so no input defeats the grid.
class MortonOrder {
 public:
  /// Given the indices of points that coincide, moves those worth keeping to the front and returns
  /// their number. The others stay in the order but belong to no range.
  using Thin = std::function<std::size_t(Span<std::uint64_t>)>;

  explicit MortonOrder(Points points, Thin thin = {});

  /// Splits a range of two or more points. The second part is empty only after thinning.
  std::pair<Range, Range> split(Range range);

  /// The index of the point at `position`.
  std::uint32_t operator[](std::size_t position) const {
    return static_cast<std::uint32_t>(entries_[position]);
  }

 private:
  void encode(Range& range);

  Points points_;
  Thin thin_;
  Buffer<std::uint64_t> entries_;  // code << 32 | index
};

}  // namespace headcore::detail
