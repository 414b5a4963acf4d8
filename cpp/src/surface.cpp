#include "headcore/surface.hpp"

#include <cmath>
#include <stdexcept>

#include "parallel.hpp"
#include "triangle_tree.hpp"

namespace headcore {
namespace detail {
namespace {

constexpr std::size_t kLazyMask = (std::size_t{1} << 14U) - 1;  // 3 MB, and all of FLAME

/// Keeps one of each set of equal triangles. A search would otherwise try every copy.
std::size_t drop_copies(Points vertices, Faces faces, Span<std::uint64_t> indices) {
  const auto shape = [&](std::uint64_t face) {
    std::array<std::array<double, 3>, 3> corners{};
    for (std::size_t i = 0; i < 3; ++i) {
      std::copy_n(vertices[static_cast<std::size_t>(faces[face][i])], 3, corners[i].begin());
    }
    std::sort(corners.begin(), corners.end());
    return corners;
  };
  std::sort(indices.data, indices.data + indices.size, [&](std::uint64_t a, std::uint64_t b) {
    return std::pair{shape(a), a} < std::pair{shape(b), b};
  });
  const std::uint64_t* end =
      std::unique(indices.data, indices.data + indices.size,
                  [&](std::uint64_t a, std::uint64_t b) { return shape(a) == shape(b); });
  return static_cast<std::size_t>(end - indices.data);
}

Tree group_triangles(Points vertices, Faces faces) {
  if (faces.size == 0) throw std::invalid_argument("the mesh has no faces, so it has no surface");
  check_points(vertices, "vertices");
  check_faces(faces, vertices.size);
  const Buffer<double> centres(3 * faces.size);
  kernels().centre_triangles(vertices.data, faces.data, faces.size, centres.data());
  return Tree({centres.data(), faces.size},
              [&](Span<std::uint64_t> indices) { return drop_copies(vertices, faces, indices); });
}

void write_block(const TriangleTree& mesh, const Packets& queries, std::size_t block,
                 const Hit& hit, const Closest& out) {
  const std::size_t count = queries.counts[block];
  if (out.distances.size != 0) {
    for (std::size_t lane = 0; lane < count; ++lane) {
      out.distances[queries.row(block, lane)] = std::sqrt(hit.squared[lane]);
    }
  }
  if (out.faces.size + out.points.size + out.barycentric.size == 0) return;
  Block points;
  Block weights;
  kernels().locate(mesh.view, queries.blocks[block], hit, points, weights);
  for (std::size_t lane = 0; lane < count; ++lane) {
    const std::size_t row = queries.row(block, lane);
    const auto slot = static_cast<std::uint32_t>(hit.slot[lane]);
    if (out.faces.size != 0) out.faces[row] = mesh.tree.order[slot];
    for (std::size_t i = 0; i < 3; ++i) {
      if (out.points.size != 0) out.points[row][i] = points.xyz[i][lane];
      if (out.barycentric.size != 0) {
        out.barycentric[row][(mesh.corner_a[slot] + i) % 3] = weights.xyz[i][lane];
      }
    }
  }
}

void search(const TriangleTree& mesh, const Packets& queries, const Closest& out,
            const Execution& execution) {
  for (const std::size_t size :
       {out.distances.size, out.faces.size, out.points.size, out.barycentric.size}) {
    if (size != 0 && size != queries.size) {
      throw std::invalid_argument("each output must be empty or have one row per query");
    }
  }
  parallel_for(queries.chunks(), execution, [&](std::size_t chunk) {
    const Range blocks = queries.blocks_of(chunk);
    const Scratch<Level, 16> stack(mesh.tree.depth);
    const Scratch<Hit, 16> hits(blocks.size());
    const Job job = queries.job(chunk, mesh.better_alone(queries), stack.data(), hits.data());
    kernels().nearest_triangles(mesh.view, job);
    for (std::size_t i = 0; i < blocks.size(); ++i)
      write_block(mesh, queries, blocks.begin + i, hits.data()[i], out);
  });
}

}  // namespace

TriangleTree::TriangleTree(Points vertices, Faces faces, bool lazy)
    : tree(group_triangles(vertices, faces)),
      batches((faces.size + kLeaf + kBatch - 1) / kBatch),
      window{lazy ? kLazyMask : SIZE_MAX, 3 * batches / 2},
      lo(batches * kBatch),
      hi(batches * kBatch),
      frames(batches * kBatch),
      corner_a(batches * kBatch),
      placed(batches),
      view{tree.nodes.data(),     faces.size,    vertices.data,  faces.data,
           tree.order.data(),     &window,       placed.data(),  {lo[0], lo[1], lo[2]},
           {hi[0], hi[1], hi[2]}, frames.data(), corner_a.data()} {
  kernels().fit_triangles(view, tree.nodes.data(), tree.node_count);
  std::fill_n(placed.data(), batches, SIZE_MAX);
  for (std::size_t batch = 0; !lazy && batch < batches; ++batch)
    kernels().place_triangles(view, batch, batch);
}

}  // namespace detail

MeshIndex::MeshIndex(Points vertices, Faces faces)
    : tree_(std::make_shared<const detail::TriangleTree>(vertices, faces, false)) {}

void MeshIndex::closest(const SortedPoints& queries, const Closest& out,
                        const Execution& execution) const {
  detail::search(*tree_, queries.packets(), out, execution);
}

void surface_distance(const SortedPoints& points, Points vertices, Faces faces, Span<double> out,
                      const Execution& execution) {
  if (out.size != points.size()) throw std::invalid_argument("out must have one value per point");
  const detail::TriangleTree mesh(vertices, faces, execution.workers <= 1);
  detail::search(mesh, points.packets(), {out, {}, {}, {}}, execution);
}

}  // namespace headcore
