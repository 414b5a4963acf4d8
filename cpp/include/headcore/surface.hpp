#pragma once

#include <memory>

#include "headcore/execution.hpp"
#include "headcore/sorted_points.hpp"

namespace headcore {
namespace detail {
struct TriangleTree;
}

/// Where MeshIndex::closest writes, one row per query. Leave a view empty to skip it.
struct Closest {
  Span<double> distances;     ///< Unsigned, not squared.
  Span<std::int64_t> faces;   ///< One of the nearest faces.
  Rows3<double> points;       ///< The closest point on that face.
  Rows3<double> barycentric;  ///< Its weights on the face's corners; exactly 0 across an edge.
};

/// Exact closest-point search on a copy of a triangle mesh. A zero-area triangle counts as the
/// segment or point that it is; a vertex that no face uses is not part of the surface.
/// Immutable: copies are cheap, and threads may share one.
class MeshIndex {
 public:
  /// @throws std::invalid_argument for no faces, or as check_points and check_faces do.
  MeshIndex(Points vertices, Faces faces);

  /// @throws std::invalid_argument if a view of `out` is neither empty nor queries.size() long.
  void closest(const SortedPoints& queries, const Closest& out,
               const Execution& execution = {}) const;

  [[nodiscard]] const detail::TriangleTree& tree() const { return *tree_; }

 private:
  std::shared_ptr<const detail::TriangleTree> tree_;
};

/// Writes each point's distance (unsigned, not squared) to the mesh. For one use this is
/// quicker than a MeshIndex.
/// @throws std::invalid_argument as MeshIndex and MeshIndex::closest do.
void surface_distance(const SortedPoints& points, Points vertices, Faces faces, Span<double> out,
                      const Execution& execution = {});

}  // namespace headcore
