#pragma once

#include "packets.hpp"

namespace headcore::detail {

struct TriangleTree {
  TriangleTree(Points vertices, Faces faces);

  [[nodiscard]] TreeView view() const { return tree.view(lo, hi, frames.data()); }

  /// Packets pay when neighbouring queries want the same triangles.
  [[nodiscard]] bool better_alone(const Packets& queries) const {
    return queries.size <= kPacketBlocks * kLanes || tree.size > 16 * queries.size;
  }

  Tree tree;
  Axes lo, hi;
  Buffer<Frame<double>> frames;
  Buffer<std::uint8_t> corner_a;  // which corner of the face is the frame's a
};

}  // namespace headcore::detail
