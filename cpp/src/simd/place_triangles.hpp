// The kernel that gives triangles their boxes and frames.
#pragma once

#include "simd/triangle.hpp"

namespace headcore::detail {
namespace {

using Corners = Block[3];

/// Copies the corners of `count` slots into blocks of eight.
HEADCORE_INLINE void gather(const Triangles& mesh, std::size_t first, std::size_t count,
                            Corners* blocks) {
  for (std::size_t i = 0; i < (count + kLanes - 1) / kLanes * kLanes; ++i) {
    const std::int64_t* face =
        mesh.faces + std::size_t{3} * mesh.order[first + (i < count ? i : count - 1)];
    for (std::size_t corner = 0; corner < 3; ++corner) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        blocks[i / kLanes][corner].xyz[axis][i % kLanes] = (mesh.vertices + 3 * face[corner])[axis];
      }
    }
  }
}

/// Makes the frames of `count` slots from their gathered corners.
inline void store_frames(const Triangles& mesh, std::size_t first, std::size_t count,
                         const Corners* blocks) {
  constexpr std::size_t kFields = sizeof(Frame<double>) / sizeof(double);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Corners& corners = blocks[i / kLanes];
    Lanes corner_a;
    const Frame<Lanes> frame =
        make_frame(load(corners[0].xyz), load(corners[1].xyz), load(corners[2].xyz), corner_a);
    double fields[kFields + 1][kLanes];
    std::memcpy(fields, &frame, sizeof frame);
    store(fields[kFields], corner_a);
    for (std::size_t lane = 0; lane < kLanes && i + lane < count; ++lane) {
      auto* bytes = reinterpret_cast<char*>(&mesh.frames[first + i + lane]);
      HEADCORE_UNROLL for (std::size_t field = 0; field < kFields; ++field) {
        std::memcpy(bytes + field * sizeof(double), &fields[field][lane], sizeof(double));
      }
      mesh.corner_a[first + i + lane] = static_cast<std::uint8_t>(fields[kFields][lane]);
    }
  }
}

inline void frame_leaf(const Triangles& mesh, std::size_t first, std::size_t count) {
  Corners blocks[kTriangleLeaf / kLanes];
  gather(mesh, first, count, blocks);
  store_frames(mesh, first, count, blocks);
}

/// Call before a leaf's frames are used.
HEADCORE_INLINE void open_leaf(const TreeView& tree, std::size_t first, std::size_t count) {
  if (tree.unframed != nullptr && tree.unframed->corner_a[first] == kUnframed)
    frame_leaf(*tree.unframed, first, count);
}

inline void place_triangles(const Triangles& mesh, std::size_t count, double* const* lo,
                            double* const* hi, bool with_frames) {
  // Corners are gathered well ahead of use: a vector load cannot read scalar stores in flight.
  constexpr std::size_t kBatch = 16 * kLanes;
  for (std::size_t first = 0; first < count; first += kBatch) {
    const std::size_t size = count - first < kBatch ? count - first : kBatch;
    Corners blocks[kBatch / kLanes];
    gather(mesh, first, size, blocks);
    for (std::size_t i = 0; i < size; i += kLanes) {
      const Vec p = load(blocks[i / kLanes][0].xyz);
      const Vec q = load(blocks[i / kLanes][1].xyz);
      const Vec r = load(blocks[i / kLanes][2].xyz);
      store(lo, first + i, min(p, min(q, r)));
      store(hi, first + i, max(p, max(q, r)));
    }
    if (with_frames) store_frames(mesh, first, size, blocks);
  }
  if (with_frames) return;
  frame_leaf(mesh, 0, 1);  // searches start from this slot
  std::memset(mesh.corner_a, kUnframed, count);
}

}  // namespace
}  // namespace headcore::detail
