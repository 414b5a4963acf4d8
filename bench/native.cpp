// Times the C++ interface on a scan and a mesh, and counts the work of one surface search.
// bench/native.py builds and runs it.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>

#include "headcore/depth_order.hpp"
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

/// Prints the best of 15 times. A short call is repeated to fill 2 ms.
template <class Call>
void report(const char* name, const Call& call) {
  using Clock = std::chrono::steady_clock;
  double best = HUGE_VAL;
  for (int turn = 0; turn < 15; ++turn) {
    const int repeats = 1 + static_cast<int>(0.002 / best);
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < repeats; ++i) call();
    best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count() / repeats);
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
  const headcore::Points vertices = mesh.vertex_rows();
  const headcore::Faces faces = mesh.face_rows();
  std::vector<double> distances(5 * points.size);
  std::vector<std::int64_t> indices(5 * points.size);
  const headcore::Span<double> out{distances.data(), points.size};
  const headcore::SortedPoints sorted(points);
  const headcore::MeshIndex index(vertices, faces);
  const auto nearest = [&](std::size_t k) {
    headcore::KDTree(vertices).query(points, k, {distances.data(), k * points.size},
                                     {indices.data(), k * points.size});
  };
  const double radius = 5;
  std::vector<double> spread;
  for (std::size_t i = 0; i < 7; ++i)
    spread.insert(spread.end(), points[1000 * i], points[1000 * i] + 3);
  const headcore::Points seven{spread.data(), 7};

  report("Surface distance", [&] { surface_distance(points, vertices, faces, out); });
  report("Mesh index", [&] { return headcore::MeshIndex(vertices, faces); });
  report("Search alone", [&] { index.closest(sorted, {out, {}, {}, {}}); });
  report("One query, index kept",
         [&] { index.closest(headcore::Points{points.data, 1}, {{out.data, 1}, {}, {}, {}}); });
  report("Refinement", [&] { refine(sorted, index, out); });
  report("Nearest point", [&] { nearest(1); });
  report("5 nearest", [&] { nearest(5); });
  report("Within 5 mm",
         [&] { return headcore::KDTree(vertices).query_radius(points, {&radius, 1}); });
  report("Z5", [&] { z_accuracy(vertices, vertices); });
  report("Umeyama, 7 points", [&] { umeyama(seven, seven); });
  report("Read OBJ", [&] { headcore::read_mesh(argv[2]); });
  report("Read PLY", [&] { headcore::read_mesh(argv[1]); });
  count_tests(sorted.packets(), index.tree());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
