find_package(Threads REQUIRED)

add_library(headcore STATIC
  src/depth_order.cpp src/kdtree.cpp src/morton.cpp src/packets.cpp src/refine.cpp src/simd.cpp
  src/surface.cpp src/tree.cpp src/umeyama.cpp src/views.cpp
  src/io/format.cpp src/io/input.cpp src/io/json.cpp src/io/mesh_io.cpp src/io/numbers.cpp
  src/io/obj.cpp src/io/ply.cpp src/io/ply_header.cpp)
add_library(headcore::headcore ALIAS headcore)
target_include_directories(headcore PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(headcore SYSTEM PRIVATE third_party)
target_compile_features(headcore PUBLIC cxx_std_17)
target_link_libraries(headcore PUBLIC Threads::Threads)

# Adds GCC-style options to a target; clang-cl takes them behind a prefix.
function(headcore_options target)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    if(MSVC)
      list(TRANSFORM ARGN PREPEND "/clang:")
    endif()
    target_compile_options(${target} PRIVATE ${ARGN})
  endif()
endfunction()

function(headcore_configure target)
  target_include_directories(${target} PRIVATE src)
  target_compile_features(${target} PRIVATE cxx_std_17)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION OFF)
  # Exactness rests on IEEE arithmetic, whatever flags a parent project sets.
  headcore_options(${target} -fno-fast-math -ffp-contract=off -fno-math-errno -Wall -Wextra)
endfunction()

# One source, compiled once per vector target. src/simd.cpp chooses among them at run time.
function(headcore_kernels name)
  add_library(headcore_${name} OBJECT src/simd/kernels.cpp)
  headcore_configure(headcore_${name})
  headcore_options(headcore_${name} ${ARGN})
  target_compile_definitions(headcore_${name} PRIVATE HEADCORE_KERNELS=kernels_${name})
  target_sources(headcore PRIVATE $<TARGET_OBJECTS:headcore_${name}>)
endfunction()

headcore_configure(headcore)
headcore_kernels(baseline)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #include <cpuid.h>
  #ifndef __x86_64__
  #error
  #endif
  int main() {}" HEADCORE_X86_TARGETS)
if(HEADCORE_X86_TARGETS)
  set(avx2 -mavx2 -mfma -mbmi -mbmi2)
  headcore_kernels(avx2 ${avx2})
  headcore_kernels(avx512 ${avx2} -mavx512f -mavx512dq -mavx512vl)
  target_compile_definitions(headcore PRIVATE HEADCORE_X86_TARGETS)
endif()

if(HEADCORE_INSTALL)
  include(GNUInstallDirs)
  include(CMakePackageConfigHelpers)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/headcore)
  install(TARGETS headcore EXPORT headcore ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(DIRECTORY include/headcore DESTINATION include)
  install(EXPORT headcore NAMESPACE headcore:: FILE headcore-targets.cmake DESTINATION ${package_folder})
  write_basic_package_version_file(headcore-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(FILES headcore-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/headcore-config-version.cmake
    DESTINATION ${package_folder})
  install(FILES ../LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/headcore)
  install(FILES third_party/nanoflann/COPYING DESTINATION ${CMAKE_INSTALL_DATADIR}/headcore
    RENAME LICENSE.nanoflann)
endif()

if(HEADCORE_TESTS)
  add_executable(headcore_tests tests/main.cpp tests/kernels.cpp tests/files.cpp)
  headcore_configure(headcore_tests)
  target_link_libraries(headcore_tests PRIVATE headcore)
  add_test(NAME headcore_tests COMMAND headcore_tests)
endif()

if(HEADCORE_FUZZERS)
  foreach(format obj ply json)
    add_executable(fuzz_${format} tests/fuzz.cpp)
    headcore_configure(fuzz_${format})
    target_compile_definitions(fuzz_${format} PRIVATE HEADCORE_FUZZED=parse_${format})
    target_link_libraries(fuzz_${format} PRIVATE headcore -fsanitize=fuzzer)
  endforeach()
endif()
