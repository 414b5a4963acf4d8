// Array steps of a few microseconds. numpy would hand the GIL to another thread for each, and
// then wait longer to get it back than the step takes.
#include <algorithm>
#include <cmath>

#include "arrays.hpp"

namespace headcore::bindings {
namespace {

/// Whether a value is a plain array that the kernels take as points. It is a bare C function
/// because it stands before the smallest calls, where pybind11's dispatch would show.
PyObject* is_points(PyObject* array_type, PyObject* value) {
  if (py::type::handle_of(value).ptr() != array_type || !Array<double>::check_(value))
    Py_RETURN_FALSE;
  const auto array = py::reinterpret_borrow<py::array>(value);
  const bool aligned = reinterpret_cast<std::uintptr_t>(array.data()) % alignof(double) == 0;
  return PyBool_FromLong(static_cast<long>(aligned && array.ndim() == 2 && array.shape(1) == 3));
}

/// False if any value is NaN.
bool all_within(py::handle array, double limit) {
  const Span<const double> values = span<double>(array);
  return std::all_of(values.data, values.data + values.size,
                     [&](double value) { return std::abs(value) <= limit; });
}

Array<double> rounded_to_single(py::handle array) {
  const Span<const double> values = span<double>(array);
  Array<double> rounded(static_cast<py::ssize_t>(values.size));
  std::transform(values.data, values.data + values.size, rounded.mutable_data(),
                 [](double value) { return static_cast<float>(value); });
  return rounded;
}

Array<double> scaled_rows(py::handle points, py::handle indices, double factor) {
  const Points from = rows<double>(points);
  const Span<const std::int64_t> chosen = span<std::int64_t>(indices);
  Array<double> taken({chosen.size, std::size_t{3}});
  const Rows3<double> out = writable_rows(taken);
  for (std::size_t i = 0; i < chosen.size; ++i) {
    const auto row = static_cast<std::size_t>(chosen[i]);
    if (row >= from.size) throw py::value_error("there is no vertex " + std::to_string(chosen[i]));
    for (std::size_t axis = 0; axis < 3; ++axis) out[i][axis] = factor * from[row][axis];
  }
  return taken;
}

}  // namespace

void bind_small(py::module_& module) {
  static PyMethodDef check{"is_points", is_points, METH_O, nullptr};
  const py::object array_type = py::module_::import("numpy").attr("ndarray");
  module.attr("is_points") =
      py::reinterpret_steal<py::object>(PyCFunction_New(&check, array_type.ptr()));
  module.def("all_within", &all_within);
  module.def("rounded_to_single", &rounded_to_single);
  module.def("scaled_rows", &scaled_rows);
}

}  // namespace headcore::bindings
