// A transform crosses to Python as 13 numbers: the scale, the rotation by rows, the translation.
#include <cstring>

#include "arrays.hpp"
#include "headcore/refine.hpp"

namespace headcore::bindings {
namespace {

constexpr std::size_t kFields = 13;
static_assert(sizeof(Similarity) == kFields * sizeof(double));

Array<double> packed(const Similarity& transform) {
  Array<double> fields(kFields);
  std::memcpy(fields.mutable_data(), &transform, sizeof transform);
  return fields;
}

Span<const double> optional_weights(py::handle weights) {
  return weights.is_none() ? Span<const double>{} : span<double>(weights);
}

Array<double> fit_one(py::handle source, py::handle target, bool scale, bool reflection,
                      py::handle weights) {
  const Points from = rows<double>(source);
  const Points to = rows<double>(target);
  const Span<const double> weight_view = optional_weights(weights);
  return packed(unlocked_if_long(
      from.size, [&] { return umeyama(from, to, {scale, reflection}, weight_view); }));
}

Array<double> fit_many(py::handle source, py::handle target, std::size_t sets, std::size_t count,
                       bool scale, bool reflection, py::handle weights, int workers) {
  const Points from = rows<double>(source);
  const Points to = rows<double>(target);
  const Span<const double> weight_view = optional_weights(weights);
  Array<double> fields({sets, kFields});
  const Span<Similarity> out{reinterpret_cast<Similarity*>(fields.mutable_data()), sets};
  unlocked([&] {
    umeyama_batch(from, to, count, out, {scale, reflection}, weight_view, interruptible(workers));
  });
  return fields;
}

Array<double> apply(py::handle fields, py::handle points) {
  const Span<const double> given = span<double>(fields);
  if (given.size != kFields) throw py::value_error("expected one transform");
  const Points view = rows<double>(points);
  Similarity transform;
  std::memcpy(static_cast<void*>(&transform), given.data, sizeof transform);
  Array<double> moved({view.size, std::size_t{3}});
  const Rows3<double> out = writable_rows(moved);
  unlocked_if_long(view.size, [&] { transform.apply(view, out); });
  return moved;
}

py::tuple refine_mesh(const SortedPoints& scan, const MeshIndex& mesh, bool scale, double trim,
                      int workers) {
  Array<double> distances(static_cast<py::ssize_t>(scan.size()));
  const Span<double> out = writable(distances);
  const Refinement result =
      unlocked([&] { return refine(scan, mesh, out, {scale, trim}, interruptible(workers)); });
  return py::make_tuple(packed(result.scan_from_mesh), distances, result.passes);
}

}  // namespace

void bind_alignment(py::module_& module) {
  module.def("umeyama", &fit_one);
  module.def("umeyama_batch", &fit_many);
  module.def("apply_similarity", &apply);
  module.def("refine", &refine_mesh);
}

}  // namespace headcore::bindings
