#include "arrays.hpp"
#include "headcore/depth_order.hpp"
#include "headcore/kdtree.hpp"
#include "headcore/surface.hpp"

namespace headcore::bindings {
namespace {

/// Query points as Python gives them: an array, or points that are already sorted.
class Queries {
 public:
  explicit Queries(py::handle given) {
    if (Array<double>::check_(given)) {
      points_ = rows<double>(given);
    } else {
      sorted_ = given.cast<const SortedPoints*>();
    }
  }

  [[nodiscard]] std::size_t size() const {
    return sorted_ != nullptr ? sorted_->size() : points_.size;
  }
  [[nodiscard]] SortedPoints sorted() const {
    return sorted_ != nullptr ? *sorted_ : SortedPoints(points_);
  }

 private:
  Points points_;
  const SortedPoints* sorted_ = nullptr;
};

template <class Index>
Index from_points(py::handle points) {
  const Points view = rows<double>(points);
  return unlocked_if_long(view.size * 20, [&] { return Index(view); });
}

py::tuple query(const KDTree& tree, py::handle points, std::size_t k, bool flat, double upper_bound,
                int workers) {
  const Queries queries(points);
  const auto count = static_cast<py::ssize_t>(queries.size() * k);
  auto distances = flat ? Array<double>(count) : Array<double>({queries.size(), k});
  auto indices = flat ? Array<std::int64_t>(count) : Array<std::int64_t>({queries.size(), k});
  const Span<double> distances_out = writable(distances);
  const Span<std::int64_t> indices_out = writable(indices);
  // A query for a few landmarks is over before another thread could take the GIL.
  unlocked_if_long(queries.size() * k * 500, [&] {
    tree.query(queries.sorted(), k, distances_out, indices_out, upper_bound,
               interruptible(workers));
  });
  return py::make_tuple(distances, indices);
}

py::list query_radius(const KDTree& tree, py::handle points, py::handle radii, int workers) {
  const Queries queries(points);
  const Span<const double> radius_view = span<double>(radii);
  const Neighbourhoods near = unlocked(
      [&] { return tree.query_radius(queries.sorted(), radius_view, interruptible(workers)); });
  // Where indices recur, lists share their integer objects.
  std::vector<py::object> known(near.indices.size() > tree.size() ? tree.size() : 0);
  py::list lists(queries.size());
  for (std::size_t row = 0; row < queries.size(); ++row) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    py::list indices(near.starts[row + 1] - near.starts[row]);
    for (std::int64_t i = near.starts[row]; i < near.starts[row + 1]; ++i) {
      const auto index = static_cast<std::size_t>(near.indices[static_cast<std::size_t>(i)]);
      if (!known.empty() && !known[index]) known[index] = py::int_(index);
      py::object number = known.empty() ? py::int_(index) : known[index];
      PyList_SET_ITEM(indices.ptr(), i - near.starts[row], number.release().ptr());
    }
    lists[row] = indices;
  }
  return lists;
}

Array<double> tree_points(const KDTree& tree) {
  Array<double> points({tree.size(), std::size_t{3}});
  tree.copy_points(writable_rows(points));
  return points;
}

MeshIndex index_mesh(py::handle vertices, py::handle faces) {
  const Points vertex_view = rows<double>(vertices);
  const Faces face_view = rows<std::int64_t>(faces);
  return unlocked([&] { return MeshIndex(vertex_view, face_view); });
}

Array<double> distances_to(const MeshIndex& mesh, py::handle points, int workers) {
  const Queries queries(points);
  Array<double> distances(static_cast<py::ssize_t>(queries.size()));
  const Closest out{writable(distances), {}, {}, {}};
  unlocked_if_long(queries.size() * 1000,
                   [&] { mesh.closest(queries.sorted(), out, interruptible(workers)); });
  return distances;
}

Array<double> distances_once(py::handle points, py::handle vertices, py::handle faces,
                             int workers) {
  const Queries queries(points);
  const Points vertex_view = rows<double>(vertices);
  const Faces face_view = rows<std::int64_t>(faces);
  Array<double> distances(static_cast<py::ssize_t>(queries.size()));
  const Span<double> out = writable(distances);
  unlocked([&] {
    surface_distance(queries.sorted(), vertex_view, face_view, out, interruptible(workers));
  });
  return distances;
}

py::tuple closest(const MeshIndex& mesh, py::handle points, int workers) {
  const Queries queries(points);
  Array<double> distances(static_cast<py::ssize_t>(queries.size()));
  Array<std::int64_t> faces(static_cast<py::ssize_t>(queries.size()));
  Array<double> nearest({queries.size(), std::size_t{3}});
  Array<double> weights({queries.size(), std::size_t{3}});
  const Closest out{writable(distances), writable(faces), writable_rows(nearest),
                    writable_rows(weights)};
  unlocked([&] { mesh.closest(queries.sorted(), out, interruptible(workers)); });
  return py::make_tuple(distances, faces, nearest, weights);
}

double depth_order(py::handle truth, py::handle prediction, std::size_t n, bool dad, int workers) {
  const Points truth_view = rows<double>(truth);
  const Points prediction_view = rows<double>(prediction);
  const Partners partners = dad ? Partners::kDad : Partners::kNeighbours;
  return unlocked(
      [&] { return z_accuracy(truth_view, prediction_view, n, partners, interruptible(workers)); });
}

}  // namespace

void bind_search(py::module_& module) {
  py::class_<SortedPoints>(module, "SortedPoints").def(py::init(&from_points<SortedPoints>));
  py::class_<KDTree>(module, "KDTree")
      .def(py::init(&from_points<KDTree>))
      .def("query", &query)
      .def("query_radius", &query_radius)
      .def("points", &tree_points);
  py::class_<MeshIndex>(module, "MeshIndex")
      .def(py::init(&index_mesh))
      .def("distances", &distances_to)
      .def("closest", &closest);
  module.def("surface_distance", &distances_once);
  module.def("z_accuracy", &depth_order);
  module.def("check_mesh", [](py::handle vertices, py::handle faces) {
    check_points(rows<double>(vertices), "vertices");
    check_faces(rows<std::int64_t>(faces), rows<double>(vertices).size);
  });
}

}  // namespace headcore::bindings
