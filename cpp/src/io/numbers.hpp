// Correctly rounded numbers from text. The text must be followed by Input::kPadding bytes.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "bits.hpp"

namespace headcore::detail {

/// Reads any number, "nan" and "inf" included. Returns its end, or null if there is none.
const char* parse_any_double(const char* text, double& value);

inline bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

/// Up to eight leading digits, found and converted in one 64-bit word.
struct Digits {
  explicit Digits(const char* text) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    std::uint64_t word = 0;
    std::memcpy(&word, text, sizeof word);
    word ^= 0x3030303030303030U;  // digits become 0 to 9; anything else gets a top bit below
    const std::uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
    count = others == 0 ? 8 : lowest_bit(others) / 8;
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * (10 * 0x100 + 1)) >> 8U & 0x00FF00FF00FF00FFU;
    word = (word * (100 * 0x10000 + 1)) >> 16U & 0x0000FFFF0000FFFFU;
    value = (word * (10000 * 0x100000000 + 1)) >> 32U;
#else
    for (; count < 8 && is_digit(text[count]); ++count) {
      value = 10 * value + static_cast<unsigned>(text[count] - '0');
    }
#endif
  }

  std::uint64_t value = 0;
  unsigned count = 0;
};

/// As parse_any_double. A plain decimal of up to 15 digits is an exact integer over an exact power
/// of ten, so one division rounds it correctly.
inline const char* parse_double(const char* text, double& value) {
  static constexpr std::array<std::int64_t, 9> kTens{1,      10,      100,      1000,     10000,
                                                     100000, 1000000, 10000000, 100000000};
  const bool negative = *text == '-';
  const char* next = text + (negative ? 1 : 0);
  const Digits whole(next);
  next += whole.count;
  if (*next != '.') return parse_any_double(text, value);
  const Digits fraction(next + 1);
  next += 1 + fraction.count;
  std::int64_t scale = kTens[fraction.count];
  std::int64_t digits =
      static_cast<std::int64_t>(whole.value) * scale + static_cast<std::int64_t>(fraction.value);
  unsigned count = whole.count + fraction.count;
  if (is_digit(*next)) {
    const Digits more(next);
    count += more.count;
    if (count > 15) return parse_any_double(text, value);
    next += more.count;
    scale *= kTens[more.count];
    digits = digits * kTens[more.count] + static_cast<std::int64_t>(more.value);
  }
  if (count == 0 || count > 15 || *next == 'e' || *next == 'E')
    return parse_any_double(text, value);
  static constexpr std::array<double, 2> kSigns{1, -1};
  value = kSigns[negative ? 1 : 0] * static_cast<double>(digits) / static_cast<double>(scale);
  return next;
}

/// Reads a whole number, which may be printed as a float. Returns its end, or null.
inline const char* parse_index(const char* text, std::int64_t& value) {
  const Digits digits(text);
  const char after = text[digits.count];
  if (digits.count != 0 && (after <= ' ' || after == '/')) {
    value = static_cast<std::int64_t>(digits.value);
    return text + digits.count;
  }
  double real = 0;
  const char* end = parse_any_double(text, real);
  if (end == nullptr || !(real > -1e18 && real < 1e18)) return nullptr;
  value = static_cast<std::int64_t>(real);
  return static_cast<double>(value) == real ? end : nullptr;
}

}  // namespace headcore::detail
