#pragma once

#include <string>
#include <string_view>

#include "headcore/views.hpp"

namespace headcore::detail {

/// One line per row: `prefix`, then the values between single spaces, then `line_end`. The first
/// `whole_columns` are printed as integers, and the rest as Python's repr prints a float.
std::string format_rows(Span<const double> values, std::size_t columns, std::size_t whole_columns,
                        std::string_view prefix, std::string_view line_end);

}  // namespace headcore::detail
