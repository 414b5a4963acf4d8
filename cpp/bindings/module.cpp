#include <pybind11/stl.h>

#include <cstdlib>

#include "arrays.hpp"
#include "headcore/simd.hpp"

PYBIND11_MODULE(_core, module) {
  // Having once freed a block this large, as any numpy program soon does, glibc keeps a call's
  // memory for the next. Until then it hands it back each time, and page faults cost a third more.
  void* volatile block = std::malloc(std::size_t{31} << 20U);
  std::free(block);

  module.doc() = "The compiled core. Use it through the typed wrappers in headcore.";
  module.def("simd_target", &headcore::simd_target);
  module.def("simd_targets", &headcore::simd_targets);
  module.def("set_simd_target", &headcore::set_simd_target);
  headcore::bindings::bind_small(module);
  headcore::bindings::bind_search(module);
  headcore::bindings::bind_alignment(module);
  headcore::bindings::bind_files(module);
  headcore::bindings::bind_pooled(module);
}
