#include "io/format.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace headcore::detail {

std::string format_rows(Span<const double> values, std::size_t columns, std::size_t whole_columns,
                        std::string_view prefix, std::string_view line_end) {
  std::string text;
  text.reserve(values.size * 16);
  std::array<char, 48> digits{};
  char* const first = digits.data();
  char* const last = first + digits.size();
  for (std::size_t i = 0, column = 0; i < values.size; ++i) {
    const double value = values[i];
    const bool fixed = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
    if (column == 0) text += prefix;
    if (column < whole_columns && fixed) {
      text.append(first, std::to_chars(first, last, static_cast<std::int64_t>(value)).ptr);
    } else {
      const auto form = fixed ? std::chars_format::fixed : std::chars_format::scientific;
      text.append(first, std::to_chars(first, last, value, form).ptr);
      if (fixed && value == std::trunc(value)) text += ".0";
    }
    column = column + 1 == columns ? 0 : column + 1;
    text += column == 0 ? line_end : " ";
  }
  return text;
}

}  // namespace headcore::detail
