// The kernels against answers known in closed form or by brute force.
#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "check.hpp"
#include "headcore/depth_order.hpp"
#include "headcore/kdtree.hpp"
#include "headcore/mesh_io.hpp"
#include "headcore/refine.hpp"

namespace headcore::tests {
namespace {

using Doubles = std::vector<double>;

Points rows(const Doubles& values) { return {values.data(), values.size() / 3}; }

template <class T>
Span<T> span(std::vector<T>& values) {
  return {values.data(), values.size()};
}

Doubles random_points(std::size_t count, double reach, unsigned seed) {
  std::mt19937 random(seed);
  Doubles values(3 * count);
  for (double& value : values) value = reach * (static_cast<double>(random()) / 0x1p31 - 1);
  return values;
}

double between(const double* a, const double* b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/// The surface of the cube from -1 to 1, with each side cut into a grid of triangles.
Mesh cube(int cuts) {
  Mesh mesh;
  for (std::size_t side = 0; side < 6; ++side) {
    for (int cell = 0; cell < cuts * cuts; ++cell) {
      const auto first = static_cast<std::int64_t>(mesh.vertices.size() / 3);
      for (int corner = 0; corner < 4; ++corner) {
        const int column = cell % cuts + corner % 2;
        const int row = cell / cuts + corner / 2;
        const std::array<double, 3> point{side < 3 ? -1.0 : 1.0, 2.0 * column / cuts - 1,
                                          2.0 * row / cuts - 1};
        for (std::size_t axis = 0; axis < 3; ++axis)
          mesh.vertices.push_back(point[(axis + side) % 3]);
      }
      for (const std::int64_t corner : {0, 1, 2, 1, 3, 2}) mesh.faces.push_back(first + corner);
    }
  }
  return mesh;
}

double distance_to_cube(const double* point) {
  std::array<double, 3> out{};
  for (std::size_t axis = 0; axis < 3; ++axis) out[axis] = std::abs(point[axis]) - 1;
  const double farthest = std::max({out[0], out[1], out[2]});
  return farthest < 0
             ? -farthest
             : std::hypot(std::max(out[0], 0.0), std::max(out[1], 0.0), std::max(out[2], 0.0));
}

void closest_points_on_a_cube() {
  for (const int cuts : {1, 9}) {
    const Mesh mesh = cube(cuts);
    const MeshIndex index(mesh.vertex_rows(), mesh.face_rows());
    for (const std::size_t count : {0U, 1U, 63U, 5000U}) {
      const Doubles queries = random_points(count, 2, 1);
      Doubles distances(count);
      Doubles points(3 * count);
      Doubles weights(3 * count);
      std::vector<std::int64_t> faces(count);
      index.closest(rows(queries),
                    {span(distances), span(faces), {points.data(), count}, {weights.data(), count}},
                    3);
      for (std::size_t i = 0; i < count; ++i) {
        CHECK(std::abs(distances[i] - distance_to_cube(&queries[3 * i])) < 1e-14);
        CHECK(std::abs(distances[i] - between(&queries[3 * i], &points[3 * i])) < 1e-14);
        double x = 0;
        for (std::size_t corner = 0; corner < 3; ++corner) {
          const std::int64_t vertex = mesh.face_rows()[static_cast<std::size_t>(faces[i])][corner];
          x += weights[3 * i + corner] * mesh.vertex_rows()[static_cast<std::size_t>(vertex)][0];
        }
        CHECK(std::abs(x - points[3 * i]) < 1e-14);
      }
    }
  }
}

void check_neighbours(const KDTree& tree, const Doubles& points, std::size_t count, std::size_t k) {
  const Doubles queries = random_points(count, 1, 3);
  Doubles distances(count * k);
  std::vector<std::int64_t> indices(count * k);
  tree.query(rows(queries), k, span(distances), span(indices), HUGE_VAL, 2);
  const double radius = 0.3;
  const Neighbourhoods near = tree.query_radius(rows(queries), {&radius, 1}, 2);
  for (std::size_t i = 0; i < count; i += 1 + count / 20) {
    Doubles all(tree.size());
    for (std::size_t j = 0; j < all.size(); ++j) all[j] = between(&queries[3 * i], &points[3 * j]);
    for (std::size_t j = i * k; j < (i + 1) * k; ++j) {
      CHECK(std::abs(all[static_cast<std::size_t>(indices[j])] - distances[j]) < 1e-14);
    }
    std::sort(all.begin(), all.end());
    for (std::size_t j = 0; j < k; ++j) CHECK(std::abs(all[j] - distances[i * k + j]) < 1e-14);
    CHECK(near.starts[i + 1] - near.starts[i] ==
          std::upper_bound(all.begin(), all.end(), radius) - all.begin());
  }
}

/// The cube has more triangles than a one-off call keeps at a time.
void one_call_on_a_fine_cube() {
  const Mesh mesh = cube(56);
  for (const std::size_t count : {200U, 4000U}) {
    const Doubles queries = random_points(count, 2, 2);
    Doubles distances(count);
    surface_distance(rows(queries), mesh.vertex_rows(), mesh.face_rows(), span(distances));
    for (std::size_t i = 0; i < count; ++i)
      CHECK(std::abs(distances[i] - distance_to_cube(&queries[3 * i])) < 1e-14);
  }
}

void neighbours_by_brute_force() {
  const Doubles points = random_points(700, 1, 2);
  const KDTree tree(rows(points));
  for (const std::size_t k : {1U, 6U, 20U, 600U}) {
    for (const std::size_t count : {5U, 1500U}) check_neighbours(tree, points, count, k);
  }
}

void threads_share_one_tree() {
  const Doubles points = random_points(300, 1, 4);
  const KDTree tree(rows(points));
  std::vector<Doubles> found(4, Doubles(std::size_t{300} * 600));
  std::vector<std::thread> threads;
  threads.reserve(found.size());
  for (Doubles& each : found) {
    threads.emplace_back([&] {
      std::vector<std::int64_t> indices(each.size());
      tree.query(rows(points), 600, span(each), span(indices));  // builds the second tree
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const Doubles& each : found) CHECK(each == found[0] && each[299] < 4 && each[300] > 4);
}

void awkward_clouds() {
  Doubles shrinking = random_points(3000, 1, 5);
  for (std::size_t i = 0; i < shrinking.size(); ++i)
    shrinking[i] = std::ldexp(shrinking[i], -static_cast<int>(i / 9));
  Doubles outlier = random_points(3000, 1, 6);
  outlier[0] = 1e15;
  for (const Doubles& points : {Doubles(9000, 1.0), shrinking, outlier}) {
    std::vector<std::int64_t> faces(9000);
    for (std::size_t i = 0; i < faces.size(); ++i) faces[i] = static_cast<std::int64_t>(i / 3);
    Doubles distances(3000, 1.0);
    surface_distance(rows(points), rows(points), {faces.data(), 3000}, span(distances));
    CHECK(*std::max_element(distances.begin(), distances.end()) == 0);
    CHECK(z_accuracy(rows(points), rows(points), 5, Partners::kDad) == 1);
  }
}

void depth_order() {
  const Doubles truth = random_points(400, 1, 7);
  Doubles reversed = truth;
  for (double& value : reversed) value = -value;
  CHECK(z_accuracy(rows(truth), rows(reversed)) == 0);
  CHECK(z_accuracy(rows(truth), rows(reversed), 5, Partners::kDad) < 0.01);
  const Doubles equal(1200, 1.0);
  CHECK(z_accuracy(rows(equal), rows(equal), 5, Partners::kNeighbours, 2) == 1);
}

const Similarity kMove{
    1.02, {0.9998, -0.019999, 0, 0.019999, 0.9998, 0, 0, 0, 1}, {0.02, -0.01, 0.03}};

void alignment() {
  const Doubles source = random_points(std::size_t{7} * 3000, 1, 8);
  Doubles target(source.size());
  kMove.apply(rows(source), {target.data(), target.size() / 3});
  std::vector<Similarity> fits(3000);
  umeyama_batch(rows(source), rows(target), 7, span(fits), {}, {}, 3);
  fits.push_back(umeyama(rows(source), rows(target)));
  for (const Similarity& fit : fits) {
    CHECK(std::abs(fit.scale - 1.02) < 1e-7 && std::abs(fit.rotation[3] - 0.019999) < 1e-7);
    CHECK(between(fit.translation.data(), kMove.translation.data()) < 1e-7);
  }
}

void refinement() {
  const Mesh mesh = cube(20);
  Doubles scan(mesh.vertices.size());
  kMove.apply(mesh.vertex_rows(), {scan.data(), scan.size() / 3});
  const Mesh coarse = cube(3);
  Doubles distances(scan.size() / 3);
  const Refinement found = refine(rows(scan), MeshIndex(coarse.vertex_rows(), coarse.face_rows()),
                                  span(distances), {true, 0.01}, 3);
  CHECK(std::abs(found.scan_from_mesh.scale - 1.02) < 1e-6);
  CHECK(*std::max_element(distances.begin(), distances.end()) < 1e-6);
}

void refusals() {
  Doubles points = random_points(5000, 1, 9);
  const KDTree tree(rows(points));
  Doubles distances(5000);
  std::vector<std::int64_t> indices(5000, 5000);
  CHECK(contains(refusal([&] { tree.query(rows(points), 2, span(distances), span(indices)); }),
                 "k values"));
  CHECK(contains(refusal([&] { MeshIndex(rows(points), {indices.data(), 1}); }), "out of range"));
  const Execution cancelled(1, [] { throw std::invalid_argument("stop"); });
  CHECK(refusal([&] {
          tree.query(rows(points), 1, span(distances), span(indices), 1, cancelled);
        }) == "stop");
  points[7] = NAN;
  CHECK(contains(refusal([&] { KDTree{rows(points)}; }), "row 2 is not finite"));
  const Doubles equal(12, 1.0);
  CHECK(contains(refusal([&] { umeyama(rows(equal), rows(equal)); }), "coincide"));
}

}  // namespace

std::vector<Test> kernel_tests() {
  return {{"closest points on a cube", closest_points_on_a_cube},
          {"one call on a fine cube", one_call_on_a_fine_cube},
          {"neighbours by brute force", neighbours_by_brute_force},
          {"threads share one tree", threads_share_one_tree},
          {"awkward clouds", awkward_clouds},
          {"depth order", depth_order},
          {"alignment", alignment},
          {"refinement", refinement},
          {"refusals", refusals}};
}

}  // namespace headcore::tests
