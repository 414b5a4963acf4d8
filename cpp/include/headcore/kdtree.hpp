#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "headcore/execution.hpp"
#include "headcore/sorted_points.hpp"

namespace headcore {

/// The points near query i are indices[starts[i]] up to indices[starts[i + 1]], in rising order.
struct Neighbourhoods {
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> indices;
};

/// Exact neighbour search over a copy of the points. For points in a plane, pass z = 0.
/// Immutable: copies are cheap, and threads may share one.
class KDTree {
 public:
  /// @throws std::invalid_argument for no points, or as check_points does.
  explicit KDTree(Points points);

  [[nodiscard]] std::size_t size() const;

  /// Writes the points in their first order.
  void copy_points(Rows3<double> out) const;

  /// Writes k distances (not squared) and k indices per query, nearest first. Only points closer
  /// than `upper_bound` count; places left over get infinity and the index size().
  /// Equally distant points come in an unspecified but repeatable order.
  /// @throws std::invalid_argument if k is 0 or an output does not hold queries.size() * k values.
  void query(const SortedPoints& queries, std::size_t k, Span<double> distances,
             Span<std::int64_t> indices,
             double upper_bound = std::numeric_limits<double>::infinity(),
             const Execution& execution = {}) const;

  /// The points no farther than a radius from each query.
  /// @throws std::invalid_argument unless `radii` holds one radius, or one per query, all >= 0.
  [[nodiscard]] Neighbourhoods query_radius(const SortedPoints& queries, Span<const double> radii,
                                            const Execution& execution = {}) const;

 private:
  struct Impl;
  std::shared_ptr<const Impl> impl_;
};

}  // namespace headcore
