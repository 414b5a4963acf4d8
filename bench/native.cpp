// Times the C++ interface on a scan and a mesh, and counts the work of one surface search.
// bench/native.py builds and runs it.
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <iostream>

#include "headcore/kdtree.hpp"
#include "headcore/mesh_io.hpp"
#include "headcore/refine.hpp"
#include "triangle_tree.hpp"

namespace {
std::size_t boxes = 0;
std::size_t triangles = 0;
}  // namespace

#define HEADCORE_COUNT(what) ++what
#include "simd/surface_search.hpp"

namespace {

template <class Call>
void report(const char* name, const Call& call) {
  double best = HUGE_VAL;
  for (int i = 0; i < 15; ++i) {
    const std::clock_t start = std::clock();
    call();
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::cout << name << ' ' << best << '\n';
}

void count_tests(const headcore::detail::Packets& queries,
                 const headcore::detail::TriangleTree& mesh) {
  using namespace headcore::detail;
  const Buffer<Level> stack(mesh.tree.depth);
  const Buffer<Hit> hits(queries.starts.back());
  for (std::size_t chunk = 0; chunk < queries.chunks(); ++chunk) {
    nearest_triangles(mesh.view,
                      queries.job(chunk, mesh.better_alone(queries), stack.data(), hits.data()));
  }
  std::cout << "boxes " << boxes * kLanes << "\ntriangles " << triangles * kLanes << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: native SCAN MESH");
  void* volatile block = std::malloc(std::size_t{31} << 20U);  // as docs/embedding.md advises
  std::free(block);
  const headcore::Mesh scan = headcore::read_mesh(argv[1]);
  const headcore::Mesh mesh = headcore::read_mesh(argv[2]);
  const headcore::Points points = scan.vertex_rows();
  std::vector<double> distances(points.size);
  std::vector<std::int64_t> indices(points.size);
  const headcore::Span<double> out{distances.data(), points.size};
  const headcore::SortedPoints sorted(points);
  const headcore::MeshIndex index(mesh.vertex_rows(), mesh.face_rows());

  report("surface", [&] { surface_distance(points, mesh.vertex_rows(), mesh.face_rows(), out); });
  report("build", [&] { return headcore::MeshIndex(mesh.vertex_rows(), mesh.face_rows()); });
  report("search", [&] { index.closest(sorted, {out, {}, {}, {}}); });
  report("refine", [&] { refine(sorted, index, out); });
  report("nearest", [&] {
    headcore::KDTree(mesh.vertex_rows()).query(points, 1, out, {indices.data(), points.size});
  });
  count_tests(sorted.packets(), index.tree());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
