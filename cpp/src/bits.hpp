#pragma once

#include <cstddef>
#include <cstdint>

namespace headcore::detail {

/// The position of the lowest set bit; `bits` is not 0.
/// It is static so that each vector target has its own: see layout.hpp.
static inline unsigned lowest_bit(std::uint64_t bits) {
#if defined(__GNUC__) || defined(__clang__)
  return static_cast<unsigned>(__builtin_ctzll(bits));
#else
  unsigned position = 0;
  while ((bits >> position & 1U) == 0) ++position;
  return position;
#endif
}

/// Starts to fetch some bytes into the cache.
template <std::size_t kBytes>
static inline void prefetch([[maybe_unused]] const void* start) {
#if defined(__GNUC__) || defined(__clang__)
#pragma GCC unroll 32
  for (std::size_t i = 0; i < kBytes; i += 64)
    __builtin_prefetch(static_cast<const char*>(start) + i);
#endif
}

}  // namespace headcore::detail
