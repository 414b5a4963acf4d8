// Eight doubles that are computed together, in as many registers as the target needs.
// Everything under simd/ has internal linkage and uses no library template: see layout.hpp.
#pragma once

#include <cmath>
#include <cstring>

#include "bits.hpp"
#include "layout.hpp"

#ifdef __SSE2__
#include <immintrin.h>
#elif defined(__aarch64__) && defined(__GNUC__)
#include <arm_neon.h>
#endif

#if defined(__GNUC__) || defined(__clang__)
#define HEADCORE_INLINE inline __attribute__((always_inline))
#define HEADCORE_UNROLL _Pragma("GCC unroll 8")
#else
#define HEADCORE_INLINE inline
#define HEADCORE_UNROLL
#endif

// bench/native.cpp defines this to count the tests that a search makes, eight lanes each.
#ifndef HEADCORE_COUNT
#define HEADCORE_COUNT(what)
#endif

namespace headcore::detail {
namespace {

constexpr double kInfinity = HUGE_VAL;

HEADCORE_INLINE double lower(double a, double b) { return a < b ? a : b; }
HEADCORE_INLINE double upper(double a, double b) { return a > b ? a : b; }

#ifdef __AVX512F__
using Native = __m512d;
HEADCORE_INLINE Native splat(double a) { return _mm512_set1_pd(a); }
HEADCORE_INLINE Native fused(Native a, Native b, Native c) { return _mm512_fmadd_pd(a, b, c); }
HEADCORE_INLINE Native root(Native a) { return _mm512_maskz_sqrt_pd(0xFF, a); }
HEADCORE_INLINE Native lower(Native a, Native b) { return _mm512_maskz_min_pd(0xFF, a, b); }
HEADCORE_INLINE Native upper(Native a, Native b) { return _mm512_maskz_max_pd(0xFF, a, b); }
HEADCORE_INLINE unsigned below(Native a, Native b) { return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ); }
#elif defined(__AVX2__)
using Native = __m256d;
HEADCORE_INLINE Native splat(double a) { return _mm256_set1_pd(a); }
HEADCORE_INLINE Native fused(Native a, Native b, Native c) { return _mm256_fmadd_pd(a, b, c); }
HEADCORE_INLINE Native root(Native a) { return _mm256_sqrt_pd(a); }
HEADCORE_INLINE Native lower(Native a, Native b) { return _mm256_min_pd(a, b); }
HEADCORE_INLINE Native upper(Native a, Native b) { return _mm256_max_pd(a, b); }
HEADCORE_INLINE unsigned below(Native a, Native b) {
  return static_cast<unsigned>(_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ)));
}
#elif defined(__SSE2__)
using Native = __m128d;
HEADCORE_INLINE Native splat(double a) { return _mm_set1_pd(a); }
HEADCORE_INLINE Native fused(Native a, Native b, Native c) { return a * b + c; }
HEADCORE_INLINE Native root(Native a) { return _mm_sqrt_pd(a); }
HEADCORE_INLINE Native lower(Native a, Native b) { return _mm_min_pd(a, b); }
HEADCORE_INLINE Native upper(Native a, Native b) { return _mm_max_pd(a, b); }
HEADCORE_INLINE unsigned below(Native a, Native b) {
  return static_cast<unsigned>(_mm_movemask_pd(_mm_cmplt_pd(a, b)));
}
#elif defined(__aarch64__) && defined(__GNUC__)
using Native = float64x2_t;
HEADCORE_INLINE Native splat(double a) { return vdupq_n_f64(a); }
HEADCORE_INLINE Native fused(Native a, Native b, Native c) { return vfmaq_f64(c, a, b); }
HEADCORE_INLINE Native root(Native a) { return vsqrtq_f64(a); }
HEADCORE_INLINE Native lower(Native a, Native b) { return vminq_f64(a, b); }
HEADCORE_INLINE Native upper(Native a, Native b) { return vmaxq_f64(a, b); }
HEADCORE_INLINE unsigned below(Native a, Native b) {
  return static_cast<unsigned>(vaddvq_u64(vandq_u64(vcltq_f64(a, b), uint64x2_t{1, 2})));
}
#else
using Native = double;
HEADCORE_INLINE Native splat(double a) { return a; }
HEADCORE_INLINE Native fused(Native a, Native b, Native c) { return a * b + c; }
HEADCORE_INLINE Native root(Native a) { return ::sqrt(a); }
HEADCORE_INLINE unsigned below(Native a, Native b) { return a < b ? 1U : 0U; }
#endif

constexpr std::size_t kWidth = sizeof(Native) / sizeof(double);
constexpr std::size_t kParts = kLanes / kWidth;

struct Lanes {
  Native part[kParts];

  Lanes() = default;
  HEADCORE_INLINE Lanes(double value) {  // NOLINT(misc-explicit-constructor)
    HEADCORE_UNROLL for (Native& each : part) each = splat(value);
  }
};

// The body of a function that applies `expression` to each register i.
#define HEADCORE_EACH_PART(expression)                                                  \
  Lanes result;                                                                         \
  HEADCORE_UNROLL for (std::size_t i = 0; i < kParts; ++i) result.part[i] = expression; \
  return result

using In = const Lanes&;
HEADCORE_INLINE Lanes operator+(In a, In b) { HEADCORE_EACH_PART(a.part[i] + b.part[i]); }
HEADCORE_INLINE Lanes operator-(In a, In b) { HEADCORE_EACH_PART(a.part[i] - b.part[i]); }
HEADCORE_INLINE Lanes operator*(In a, In b) { HEADCORE_EACH_PART(a.part[i] * b.part[i]); }
HEADCORE_INLINE Lanes operator/(In a, In b) { HEADCORE_EACH_PART(a.part[i] / b.part[i]); }
HEADCORE_INLINE Lanes operator-(In a) { HEADCORE_EACH_PART(-a.part[i]); }
HEADCORE_INLINE Lanes min(In a, In b) { HEADCORE_EACH_PART(lower(a.part[i], b.part[i])); }
HEADCORE_INLINE Lanes max(In a, In b) { HEADCORE_EACH_PART(upper(a.part[i], b.part[i])); }
HEADCORE_INLINE Lanes sqrt(In a) { HEADCORE_EACH_PART(root(a.part[i])); }
HEADCORE_INLINE Lanes clamp(In a, In lo, In hi) { return min(max(a, lo), hi); }

/// a * b + c. The build fuses nothing by itself, so equal expressions round equally everywhere.
HEADCORE_INLINE Lanes fma(In a, In b, In c) {
  HEADCORE_EACH_PART(fused(a.part[i], b.part[i], c.part[i]));
}

/// In each lane: a < b ? yes : no.
HEADCORE_INLINE Lanes if_less(In a, In b, In yes, In no) {
  HEADCORE_EACH_PART(a.part[i] < b.part[i] ? yes.part[i] : no.part[i]);
}

/// In each lane: a == b ? yes : no.
HEADCORE_INLINE Lanes if_equal(In a, In b, In yes, In no) {
  HEADCORE_EACH_PART(a.part[i] == b.part[i] ? yes.part[i] : no.part[i]);
}

/// Bit i is set where lane i of a is less than that of b.
HEADCORE_INLINE unsigned less_bits(In a, In b) {
  unsigned bits = 0;
  HEADCORE_UNROLL for (std::size_t i = 0; i < kParts; ++i) {
    bits |= below(a.part[i], b.part[i]) << (i * kWidth);
  }
  return bits;
}

HEADCORE_INLINE Lanes load(const double* from) {
  Lanes result;
  HEADCORE_UNROLL for (std::size_t i = 0; i < kParts; ++i) {
    std::memcpy(&result.part[i], from + i * kWidth, sizeof(Native));
  }
  return result;
}

HEADCORE_INLINE void store(double* to, In a) {
  HEADCORE_UNROLL for (std::size_t i = 0; i < kParts; ++i) {
    std::memcpy(to + i * kWidth, &a.part[i], sizeof(Native));
  }
}

/// Three values in the first lanes. It reads nothing past them.
HEADCORE_INLINE Lanes load_three(const double* from) {
  Lanes result = 0.0;
#ifdef __AVX512F__
  result.part[0] = _mm512_maskz_insertf64x4(0xFF, splat(0), _mm256_maskz_loadu_pd(7, from), 0);
#elif defined(__AVX2__)
  result.part[0] = Native{from[0], from[1], from[2]};
#elif defined(__SSE2__) || (defined(__aarch64__) && defined(__GNUC__))
  result.part[0] = Native{from[0], from[1]};
  result.part[1] = splat(from[2]);
#else
  std::memcpy(result.part, from, 3 * sizeof(double));
#endif
  return result;
}

HEADCORE_INLINE void store_three(double* to, In a) {
#ifdef __AVX512F__
  _mm256_mask_storeu_pd(to, 7, _mm512_maskz_extractf64x4_pd(0xF, a.part[0], 0));
#else
  std::memcpy(to, a.part, 3 * sizeof(double));
#endif
}

HEADCORE_INLINE double first_of(Native a) {
  double first = 0;
  std::memcpy(&first, &a, sizeof first);
  return first;
}

HEADCORE_INLINE double first_lane(In a) { return first_of(a.part[0]); }

/// Combines all lanes with `both`, halving the width at each step.
template <Native (*both)(Native, Native)>
HEADCORE_INLINE double reduce(In a) {
  Native all = a.part[0];
  HEADCORE_UNROLL for (std::size_t i = 1; i < kParts; ++i) all = both(all, a.part[i]);
#ifdef __AVX512F__
  all = both(all, _mm512_maskz_shuffle_f64x2(0xFF, all, all, 0x4E));
  all = both(all, _mm512_maskz_permutex_pd(0xFF, all, 0x4E));
  all = both(all, _mm512_maskz_permute_pd(0xFF, all, 0x55));
#elif defined(__AVX2__)
  all = both(all, _mm256_permute2f128_pd(all, all, 1));
  all = both(all, _mm256_permute_pd(all, 5));
#elif defined(__SSE2__) || (defined(__aarch64__) && defined(__GNUC__))
  all = both(all, splat(all[1]));
#endif
  return first_of(all);
}

/// The last lane of `before`, then all but the last lane of `a`.
HEADCORE_INLINE Native shift_up(Native before, Native a) {
#ifdef __AVX512F__
  return _mm512_permutex2var_pd(before, _mm512_set_epi64(14, 13, 12, 11, 10, 9, 8, 7), a);
#elif defined(__AVX2__)
  return _mm256_shuffle_pd(_mm256_permute2f128_pd(before, a, 0x21), a, 5);
#elif defined(__SSE2__) || (defined(__aarch64__) && defined(__GNUC__))
  return Native{before[1], a[0]};
#else
  static_cast<void>(a);
  return before;
#endif
}

HEADCORE_INLINE Lanes shift_up(In before, In a) {
  HEADCORE_EACH_PART(shift_up(i == 0 ? before.part[kParts - 1] : a.part[i - 1], a.part[i]));
}

HEADCORE_INLINE Native add(Native a, Native b) { return a + b; }
HEADCORE_INLINE double least(In a) { return reduce<lower>(a); }
HEADCORE_INLINE double greatest(In a) { return reduce<upper>(a); }
HEADCORE_INLINE double sum(In a) { return reduce<add>(a); }

HEADCORE_INLINE Lanes lane_numbers() {
  constexpr double kNumbers[kLanes] = {0, 1, 2, 3, 4, 5, 6, 7};
  return load(kNumbers);
}

}  // namespace
}  // namespace headcore::detail
