// Between eight records in memory and one record of Lanes.
#pragma once

#include "simd/lanes.hpp"

namespace headcore::detail {
namespace {

/// Interleaves two registers: `low` from their first halves, `high` from their second.
HEADCORE_INLINE void zip(Native a, Native b, Native& low, Native& high) {
#ifdef __AVX512F__
  low = _mm512_permutex2var_pd(a, _mm512_set_epi64(11, 3, 10, 2, 9, 1, 8, 0), b);
  high = _mm512_permutex2var_pd(a, _mm512_set_epi64(15, 7, 14, 6, 13, 5, 12, 4), b);
#elif defined(__AVX2__)
  low = _mm256_permute2f128_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b), 0x20);
  high = _mm256_permute2f128_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b), 0x31);
#elif defined(__SSE2__) || (defined(__aarch64__) && defined(__GNUC__))
  low = Native{a[0], b[0]};
  high = Native{a[1], b[1]};
#else
  low = a;
  high = b;
#endif
}

/// Copies a square of doubles, a register wide, with its rows and columns exchanged.
template <class From, class To>
HEADCORE_INLINE void transpose(const From& row_at, const To& column_at) {
  Native rows[kWidth];
  HEADCORE_UNROLL for (std::size_t i = 0; i < kWidth; ++i) {
    std::memcpy(&rows[i], row_at(i), sizeof(Native));
  }
  HEADCORE_UNROLL for (std::size_t round = 1; round < kWidth; round *= 2) {
    Native zipped[kWidth];
    HEADCORE_UNROLL for (std::size_t i = 0; i + 1 < kWidth; i += 2) {
      zip(rows[i / 2], rows[(kWidth + i) / 2], zipped[i], zipped[i + 1]);
    }
    HEADCORE_UNROLL for (std::size_t i = 0; i < kWidth; ++i) rows[i] = zipped[i];
  }
  HEADCORE_UNROLL for (std::size_t i = 0; i < kWidth; ++i) {
    std::memcpy(column_at(i), &rows[i], sizeof(Native));
  }
}

constexpr std::size_t kFrameFields = sizeof(Frame<double>) / sizeof(double);
static_assert(sizeof(Frame<Lanes>) == kLanes * sizeof(Frame<double>));

/// Calls visit(in_frames, in_lanes) for squares that cover eight frames; the last ones overlap.
/// Each argument gives the address of a square's row i.
template <class Byte, class LaneByte, class Visit>
HEADCORE_INLINE void for_each_square(Byte* const (&frames)[kLanes], LaneByte* lanes,
                                     const Visit& visit) {
  HEADCORE_UNROLL for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
    HEADCORE_UNROLL for (std::size_t next = 0; next < kFrameFields; next += kWidth) {
      const std::size_t field = next + kWidth < kFrameFields ? next : kFrameFields - kWidth;
      visit([&](std::size_t i) { return frames[lane + i] + field * sizeof(double); },
            [&](std::size_t i) { return lanes + ((field + i) * kLanes + lane) * sizeof(double); });
    }
  }
}

/// The frames that a block of queries found, one a lane.
HEADCORE_INLINE Frame<Lanes> load(const Frame<double>* frames, const Hit& hit) {
  const char* from[kLanes];
  HEADCORE_UNROLL for (std::size_t lane = 0; lane < kLanes; ++lane) {
    from[lane] = reinterpret_cast<const char*>(frames + static_cast<std::int64_t>(hit.slot[lane]));
  }
  Frame<Lanes> result;
  for_each_square(
      from, reinterpret_cast<char*>(&result),
      [](const auto& in_frames, const auto& in_lanes) { transpose(in_frames, in_lanes); });
  return result;
}

/// Writes eight frames in a row.
HEADCORE_INLINE void store(Frame<double>* frames, const Frame<Lanes>& frame) {
  char* to[kLanes];
  HEADCORE_UNROLL for (std::size_t lane = 0; lane < kLanes; ++lane) {
    to[lane] = reinterpret_cast<char*>(frames + lane);
  }
  for_each_square(
      to, reinterpret_cast<const char*>(&frame),
      [](const auto& in_frames, const auto& in_lanes) { transpose(in_lanes, in_frames); });
}

}  // namespace
}  // namespace headcore::detail
