// What the OBJ and PLY readers share.
#pragma once

#include <cmath>

#include "headcore/mesh_io.hpp"
#include "io/input.hpp"
#include "io/numbers.hpp"

namespace headcore::detail {

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

inline const char* skip_blanks(const char* text) {
  while (is_blank(*text)) ++text;
  return text;
}

/// The '\n' that ends this line. Input::lines guarantees one before `end`.
inline const char* line_end(const char* text, const char* end) {
  if (*text == '\n') return text;
  return static_cast<const char*>(std::memchr(text, '\n', static_cast<std::size_t>(end - text)));
}

[[noreturn]] inline void refuse_number(std::size_t line, const char* text, const char* wanted) {
  const std::string word = quote_word(text);
  refuse_line(line, word + " is not " + wanted +
                        (word.find(',') == std::string::npos
                             ? ""
                             : "; write numbers with a decimal point and no comma"));
}

inline bool is_coordinate(double value) { return std::abs(value) <= kMaxCoordinate; }

constexpr const char* kBadCoordinate = "a coordinate is NaN, infinite or beyond 1e140";

inline void check_size(const Mesh& mesh) {
  if (std::max(mesh.vertices.size(), mesh.faces.size()) > 3 * kMaxFileElements) {
    refuse("the mesh is past the limit of " + std::to_string(kMaxFileElements) +
           " vertices or triangles");
  }
}

/// Reads a line's end of the usual form " a b c", whose indices less `base` are below `count`.
/// Returns the end of the line, or null, having added nothing, for any other form.
inline const char* add_plain_triangle(const char* text, std::uint64_t base, std::uint64_t count,
                                      std::vector<std::int64_t>& triangles) {
  std::array<std::int64_t, 3> corners{};
  for (std::int64_t& corner : corners) {
    if (*text != ' ') return nullptr;
    const Digits digits(text + 1);
    if (digits.count == 0 || digits.value - base >= count) return nullptr;
    corner = static_cast<std::int64_t>(digits.value - base);
    text += 1 + digits.count;
  }
  text = skip_blanks(text);
  if (*text != '\n') return nullptr;
  for (const std::int64_t corner : corners) triangles.push_back(corner);
  return text;
}

/// Adds a polygon's corner number `position` to its fan of triangles.
inline void add_corner(std::vector<std::int64_t>& triangles, std::size_t position,
                       std::int64_t index) {
  if (position >= 3) {
    const std::int64_t hub = triangles[triangles.size() - 3];
    const std::int64_t previous = triangles.back();
    triangles.push_back(hub);
    triangles.push_back(previous);
  }
  triangles.push_back(index);
}

}  // namespace headcore::detail
