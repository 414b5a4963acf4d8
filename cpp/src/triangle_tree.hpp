#pragma once

#include "packets.hpp"

namespace headcore::detail {

struct TriangleTree {
  /// A `lazy` tree places triangles only where searches go, which for a face on a whole head is a
  /// third of it, and may overwrite them: see Window. It borrows the mesh and changes as it is
  /// searched, so it suits one call for distances only.
  TriangleTree(Points vertices, Faces faces, bool lazy);
  TriangleTree(const TriangleTree&) = delete;
  TriangleTree& operator=(const TriangleTree&) = delete;

  /// Packets pay when neighbouring queries want the same triangles.
  [[nodiscard]] bool better_alone(const Packets& queries) const {
    return queries.size <= kFewQueries || tree.size > 16 * queries.size;
  }

  Tree tree;
  std::size_t batches;
  Window window;
  Axes lo, hi;
  Buffer<Frame<double>> frames;
  Buffer<std::uint8_t> corner_a;
  Buffer<std::size_t> placed;
  Triangles view;  // of all the above
};

}  // namespace headcore::detail
