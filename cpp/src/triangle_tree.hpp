#pragma once

#include <optional>

#include "packets.hpp"

namespace headcore::detail {

struct TriangleTree {
  /// A `lazy` tree makes frames only where searches go, which for a face on a whole head is a
  /// third of it. It borrows the mesh and changes as it is searched, so it suits one call only.
  TriangleTree(Points vertices, Faces faces, bool lazy);

  [[nodiscard]] TreeView view() const {
    TreeView whole = tree.view(lo, hi);
    whole.frames = frames.data();
    whole.unframed = unframed ? &*unframed : nullptr;
    return whole;
  }

  /// Packets pay when neighbouring queries want the same triangles.
  [[nodiscard]] bool better_alone(const Packets& queries) const {
    return queries.size <= kPacketBlocks * kLanes || tree.size > 16 * queries.size;
  }

  Tree tree;
  Axes lo, hi;
  Buffer<Frame<double>> frames;
  Buffer<std::uint8_t> corner_a;  // which corner of the face is the frame's a
  std::optional<Triangles> unframed;
};

}  // namespace headcore::detail
