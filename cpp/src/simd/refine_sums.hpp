// The refinement's work on each scan point: its closest point in a pass, and its share of the sums.
#pragma once

#include "simd/surface_search.hpp"

namespace headcore::detail {
namespace {

inline void sweep(const Triangles& mesh, const Job& job, const Sweep& now, const Sweep* before) {
  const std::size_t first = job.starts[0];
  const std::size_t end = job.starts[job.packets];
  // The last closest point is still on the surface, so its distance is a bound, and a tight one.
  // It holds to a few roundings of the last distance, which the pose itself carries too.
  for (std::size_t b = first; before != nullptr && b < end; ++b) {
    const Vec scan = load(job.blocks[b].xyz);
    const Vec step = moved(now.move, scan) - moved(before->move, scan);
    store(now.hits[b].squared, squared_length(load(before->offsets[b].xyz) + step));
    store(now.hits[b].slot, load(before->hits[b].slot));
  }
  search(mesh, job, &now.move, before != nullptr);
  for (std::size_t b = first; b < end; ++b) {
    const Frame<Lanes> frame = load(mesh.frames, now.hits[b]);
    const Place place(frame, moved(now.move, load(job.blocks[b].xyz)));
    store(now.hits[b].squared, place.squared_distance());
    store(now.offsets[b].xyz, unframed(frame, place.offset()));
  }
}

inline void sum_moments(const Job& job, const Sweep& found, double limit, Moments& sums) {
  Lanes totals[7][8];  // the upper triangle of f f', then f d
  for (auto& row : totals) {
    for (Lanes& total : row) total = 0.0;
  }
  for (std::size_t b = job.starts[0]; b < job.starts[job.packets]; ++b) {
    const Vec offset = load(found.offsets[b].xyz);
    const Lanes squared = load(found.hits[b].squared);
    const Lanes distance = sqrt(squared);
    const Lanes counted = if_less(lane_numbers(), static_cast<double>(job.counts[b]),
                                  if_less(limit, squared, 0.0, -1.0), 0.0);
    const Vec n = offset * (counted * inverse(distance));
    const Vec y = moved(found.move, load(job.blocks[b].xyz)) - offset;
    const Vec turn = cross(y, n);
    const Lanes row[8] = {dot(n, y), turn.x, turn.y, turn.z, n.x, n.y, n.z, distance};
    HEADCORE_UNROLL for (std::size_t i = 0; i < 7; ++i) {
      HEADCORE_UNROLL for (std::size_t j = i; j < 8; ++j) {
        totals[i][j] = fma(row[i], row[j], totals[i][j]);
      }
    }
  }
  for (std::size_t i = 0; i < 7; ++i) {
    for (std::size_t j = i; j < 7; ++j) sums.ff[i][j] = sums.ff[j][i] = sum(totals[i][j]);
    sums.fd[i] = sum(totals[i][7]);
  }
}

}  // namespace
}  // namespace headcore::detail
