// Scores a mesh against a scan that it roughly lies on, before and after refinement.
#include <headcore/mesh_io.hpp>
#include <headcore/refine.hpp>
#include <iostream>
#include <numeric>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: score_mesh SCAN MESH");
  const headcore::Mesh scan = headcore::read_mesh(argv[1]);
  const headcore::Mesh mesh = headcore::read_mesh(argv[2]);

  const headcore::SortedPoints points(scan.vertex_rows());
  const headcore::MeshIndex index(mesh.vertex_rows(), mesh.face_rows());
  std::vector<double> distances(points.size());
  const headcore::Span<double> out{distances.data(), distances.size()};
  const auto mean = [&] {
    return std::accumulate(distances.begin(), distances.end(), 0.0) / static_cast<double>(out.size);
  };

  index.closest(points, {out, {}, {}, {}}, /*execution=*/2);  // two threads
  std::cout << "mean distance " << mean() << '\n';
  headcore::refine(points, index, out);
  std::cout << "after refinement " << mean() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
