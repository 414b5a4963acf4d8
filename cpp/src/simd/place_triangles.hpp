// The kernel that gives triangles their boxes and frames, a batch of slots at a time.
#pragma once

#include "simd/transpose.hpp"
#include "simd/triangle.hpp"

namespace headcore::detail {
namespace {

/// Both `batch` and its `place` in the window count batches. Slots past the mesh's last repeat it.
inline void place_triangles(const Triangles& mesh, std::size_t batch, std::size_t place) {
  // Corners are gathered well ahead of use: a vector load cannot read scalar stores in flight.
  Block corners[kBatch / kLanes][3];
  for (std::size_t i = 0; i < kBatch; ++i) {
    const std::size_t slot = batch * kBatch + i;
    const std::int64_t* face =
        mesh.faces + std::size_t{3} * mesh.order[slot < mesh.size ? slot : mesh.size - 1];
    prefetch<sizeof(Frame<double>)>(mesh.frames + place * kBatch + i);  // or stores wait for it
    for (std::size_t corner = 0; corner < 3; ++corner) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        corners[i / kLanes][corner].xyz[axis][i % kLanes] =
            (mesh.vertices + 3 * face[corner])[axis];
      }
    }
  }
  for (std::size_t i = 0; i < kBatch; i += kLanes) {
    const std::size_t at = place * kBatch + i;
    const Vec p = load(corners[i / kLanes][0].xyz);
    const Vec q = load(corners[i / kLanes][1].xyz);
    const Vec r = load(corners[i / kLanes][2].xyz);
    store(mesh.lo, at, min(p, min(q, r)));
    store(mesh.hi, at, max(p, max(q, r)));
    Lanes corner_a;
    store(mesh.frames + at, make_frame(p, q, r, corner_a));
    double numbers[kLanes];
    store(numbers, corner_a);
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      mesh.corner_a[at + lane] = static_cast<std::uint8_t>(numbers[lane]);
  }
  mesh.placed[place] = batch;
  if (--mesh.window->patience == 0) mesh.window->mask = SIZE_MAX;
}

/// Where the boxes and frames of a leaf's worth of slots from `first` lie, until the next call.
HEADCORE_INLINE std::size_t open_leaf(const Triangles& mesh, std::size_t first) {
  const std::size_t at = first & mesh.window->mask;
  for (std::size_t end = 0; end < 2; ++end) {
    const std::size_t batch = (first + end * (kLeaf - 1)) / kBatch;
    const std::size_t place = (at + end * (kLeaf - 1)) / kBatch;
    if (mesh.placed[place] != batch) place_triangles(mesh, batch, place);
  }
  return at;
}

}  // namespace
}  // namespace headcore::detail
