#include "io/numbers.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string_view>

#ifndef __cpp_lib_to_chars
#include <xlocale.h>
#endif

#include "io/input.hpp"

namespace headcore::detail {

#ifdef __cpp_lib_to_chars
const char* parse_any_double(const char* text, double& value) {
  if (*text == '+' && text[1] != '-') ++text;
  auto result = std::from_chars(text, text + Input::kPadding, value);
  if (result.ptr >= text + Input::kPadding - 3) {  // it may go on: a very long number
    result = std::from_chars(text, text + std::strspn(text, "0123456789+-.eE"), value);
  }
  if (result.ec == std::errc::result_out_of_range) {
    const std::string_view number(text, static_cast<std::size_t>(result.ptr - text));
    const bool tiny = number.find('-', 1) != std::string_view::npos ||
                      (number.find_first_of("eE") == std::string_view::npos &&
                       number.find('.') < number.find_first_of("123456789"));
    value = std::copysign(tiny ? 0.0 : HUGE_VAL, *text == '-' ? -1.0 : 1.0);
  }
  return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}
#else
// Apple's standard library has no from_chars for doubles. A null locale is the C locale there.
const char* parse_any_double(const char* text, double& value) {
  if (*text <= ' ') return nullptr;
  char* end = nullptr;
  value = strtod_l(text, &end, nullptr);
  return end == text ? nullptr : end;
}
#endif

}  // namespace headcore::detail
