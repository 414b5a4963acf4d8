#include "io/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string_view>

#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "io/input.hpp"

namespace headcore::detail {

#ifdef __cpp_lib_to_chars
namespace {

/// Tells underflow from overflow, by the place of the first digit that counts plus the exponent.
bool is_under_one(std::string_view number) {
  const std::size_t mark = std::min(number.find_first_of("eE"), number.size());
  const std::size_t point = std::min(number.find('.'), mark);
  const double place =
      static_cast<double>(point) - static_cast<double>(number.find_first_of("123456789"));
  const std::string exponent(number.substr(std::min(mark + 1, number.size())));
  return place + static_cast<double>(std::strtoll(exponent.c_str(), nullptr, 10)) < 0;
}

}  // namespace

const char* parse_any_double(const char* text, double& value) {
  if (*text == '+' && text[1] != '-') ++text;
  auto result = std::from_chars(text, text + Input::kPadding, value);
  if (result.ptr >= text + Input::kPadding - 3) {  // it may go on: a very long number
    result = std::from_chars(text, text + std::strspn(text, "0123456789+-.eE"), value);
  }
  if (result.ec == std::errc::result_out_of_range) {
    const bool tiny = is_under_one({text, static_cast<std::size_t>(result.ptr - text)});
    value = std::copysign(tiny ? 0.0 : HUGE_VAL, *text == '-' ? -1.0 : 1.0);
  }
  return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}
#else
// libc++, which Apple uses, has no from_chars for doubles.
const char* parse_any_double(const char* text, double& value) {
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const char* digits = text + (*text == '+' || *text == '-' ? 1 : 0);
  if (*text <= ' ' || (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X'))) return nullptr;
  char* end = nullptr;
  value = strtod_l(text, &end, plain);
  return end == text ? nullptr : end;
}
#endif

}  // namespace headcore::detail
