#pragma once

#include <cstddef>
#include <cstdint>

namespace headcore {

/// The largest coordinate accepted. Beyond it, sums of squared distances could overflow.
inline constexpr double kMaxCoordinate = 1e140;

/// The most points or triangles in one index or one query.
inline constexpr std::size_t kMaxElements = 500'000'000;

/// Contiguous values that the caller owns.
template <class T>
struct Span {
  T* data = nullptr;
  std::size_t size = 0;

  T& operator[](std::size_t i) const { return data[i]; }
};

/// `size` contiguous rows of three values that the caller owns.
template <class T>
struct Rows3 {
  T* data = nullptr;
  std::size_t size = 0;

  T* operator[](std::size_t row) const { return data + 3 * row; }
};

using Points = Rows3<const double>;
using Faces = Rows3<const std::int64_t>;  ///< Zero-based vertex indices.

/// @throws std::invalid_argument naming `name` and the first row that is not finite or lies
///         beyond kMaxCoordinate, or if there are more than kMaxElements rows.
void check_points(Points points, const char* name);

/// @throws std::invalid_argument naming the first face with an index outside [0, vertex_count).
void check_faces(Faces faces, std::size_t vertex_count);

}  // namespace headcore
