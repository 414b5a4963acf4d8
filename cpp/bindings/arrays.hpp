// What every binding does: view numpy arrays, and run the core without the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <chrono>
#include <memory>
#include <vector>

#include "headcore/execution.hpp"
#include "headcore/views.hpp"

namespace headcore::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

/// The data of an array that the Python layer has already converted. Arguments are plain handles
/// because pybind11's own conversion costs more than a small call does.
template <class T>
Span<const T> span(py::handle array) {
  if (!Array<T>::check_(array))
    throw py::type_error("expected a C-contiguous array of the kernel's dtype");
  const auto typed = py::reinterpret_borrow<py::array>(array);
  return {static_cast<const T*>(typed.data()), static_cast<std::size_t>(typed.size())};
}

template <class T>
Rows3<const T> rows(py::handle array) {
  const Span<const T> values = span<T>(array);
  if (values.size % 3 != 0) throw py::value_error("expected rows of three values");
  return {values.data, values.size / 3};
}

template <class T>
Span<T> writable(Array<T>& array) {
  return {array.mutable_data(), static_cast<std::size_t>(array.size())};
}

inline Rows3<double> writable_rows(Array<double>& array) {
  return {array.mutable_data(), static_cast<std::size_t>(array.size()) / 3};
}

/// An array that takes over a vector's memory.
template <class T>
Array<T> adopt(std::vector<T>&& values, const std::vector<std::size_t>& shape) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const T* data = owned->data();
  const py::capsule owner(owned.get(),
                          [](void* vector) { delete static_cast<std::vector<T>*>(vector); });
  static_cast<void>(owned.release());  // NOLINT(bugprone-unused-return-value): the capsule has it
  return Array<T>(shape, data, owner);
}

/// Runs on `workers` threads, and lets Python handle a pending Ctrl-C ten times a second.
inline Execution interruptible(int workers) {
  using Clock = std::chrono::steady_clock;
  return {workers, [last = Clock::time_point()]() mutable {
            const Clock::time_point now = Clock::now();
            if (last == Clock::time_point()) last = now;
            if (now - last < std::chrono::milliseconds(100)) return;
            last = now;
            const py::gil_scoped_acquire locked;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
          }};
}

/// Calls work(), which must touch no Python object, with the GIL released.
template <class Work>
auto unlocked(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

/// As unlocked(), unless there are so few `points` that the work is shorter than the handover.
template <class Work>
auto unlocked_if_long(std::size_t points, const Work& work) {
  return points < 6000 ? work() : unlocked(work);
}

void bind_small(py::module_& module);
void bind_search(py::module_& module);
void bind_alignment(py::module_& module);
void bind_files(py::module_& module);
void bind_pooled(py::module_& module);

}  // namespace headcore::bindings
