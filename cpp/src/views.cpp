#include "headcore/views.hpp"

#include <cmath>
#include <cstring>
#include <stdexcept>
#include <string>

namespace headcore {
namespace {

std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;

void check_count(std::size_t count, const std::string& name) {
  if (count <= kMaxElements) return;
  throw std::invalid_argument(name + " has " + std::to_string(count) + " rows; the limit is " +
                              std::to_string(kMaxElements));
}

}  // namespace

// Both checks first look for a borrow into the sign bit, a loop that any target vectorises.

void check_points(Points points, const char* name) {
  if (points.size > kMaxElements) check_count(points.size, name);
  std::uint64_t borrows = 0;
  for (std::size_t i = 0; i < 3 * points.size; ++i) {
    borrows |= bits_of(kMaxCoordinate) - (bits_of(points.data[i]) & ~kSign);
  }
  if ((borrows & kSign) == 0) return;
  std::size_t i = 0;
  while (i + 1 < 3 * points.size && std::abs(points.data[i]) <= kMaxCoordinate) ++i;
  throw std::invalid_argument(std::string(name) + ": row " + std::to_string(i / 3) +
                              (std::isfinite(points.data[i])
                                   ? " has a coordinate beyond 1e140, whose square could overflow"
                                   : " is not finite (NaN or infinity)"));
}

void check_faces(Faces faces, std::size_t vertex_count) {
  check_count(faces.size, "faces");
  std::uint64_t borrows = 0;
  for (std::size_t i = 0; i < 3 * faces.size; ++i) {
    const auto index = static_cast<std::uint64_t>(faces.data[i]);
    borrows |= index | (vertex_count - 1 - index);
  }
  if ((borrows & kSign) == 0) return;
  std::size_t i = 0;
  while (i + 1 < 3 * faces.size && static_cast<std::uint64_t>(faces.data[i]) < vertex_count) ++i;
  const bool one_based = static_cast<std::uint64_t>(faces.data[i]) == vertex_count;
  throw std::invalid_argument("face " + std::to_string(i / 3) + " uses vertex " +
                              std::to_string(faces.data[i]) + ", out of range for " +
                              std::to_string(vertex_count) + " vertices" +
                              (one_based ? "; indices start at 0, not 1" : ""));
}

}  // namespace headcore
