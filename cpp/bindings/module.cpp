#include <pybind11/stl.h>

#include "arrays.hpp"
#include "headcore/simd.hpp"

namespace {

/// Whether a value is a plain array that the kernels take as points. It is a bare C function
/// because it stands before the smallest calls, where pybind11's dispatch would show.
PyObject* is_points(PyObject* array_type, PyObject* value) {
  namespace py = pybind11;
  if (py::type::handle_of(value).ptr() != array_type ||
      !headcore::bindings::Array<double>::check_(value))
    Py_RETURN_FALSE;
  const auto array = py::reinterpret_borrow<py::array>(value);
  const bool aligned = reinterpret_cast<std::uintptr_t>(array.data()) % alignof(double) == 0;
  return PyBool_FromLong(static_cast<long>(aligned && array.ndim() == 2 && array.shape(1) == 3));
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.doc() = "The compiled core. Use it through the typed wrappers in headcore.";
  static PyMethodDef check{"is_points", is_points, METH_O, nullptr};
  const pybind11::object array_type = pybind11::module_::import("numpy").attr("ndarray");
  module.attr("is_points") =
      pybind11::reinterpret_steal<pybind11::object>(PyCFunction_New(&check, array_type.ptr()));
  module.def("simd_target", &headcore::simd_target);
  module.def("simd_targets", &headcore::simd_targets);
  module.def("set_simd_target", &headcore::set_simd_target);
  headcore::bindings::bind_search(module);
  headcore::bindings::bind_alignment(module);
  headcore::bindings::bind_files(module);
}
