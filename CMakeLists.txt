cmake_minimum_required(VERSION 3.18...4.1)

file(STRINGS python/headcore/_version.py version_line REGEX "^__version__")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(headcore VERSION ${version} LANGUAGES CXX)

set(standalone OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT SKBUILD)
  set(standalone ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

option(HEADCORE_INSTALL "Install the library, its headers and its CMake package" ${standalone})
option(HEADCORE_TESTS "Build the C++ tests" OFF)
option(HEADCORE_FUZZERS "Build the libFuzzer programs (Clang only)" OFF)
if(HEADCORE_TESTS)
  enable_testing()
endif()

add_subdirectory(cpp)

# Only pip builds the Python module; the library itself needs no Python.
if(SKBUILD)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS
    cpp/bindings/alignment.cpp cpp/bindings/files.cpp cpp/bindings/module.cpp
    cpp/bindings/pooled.cpp cpp/bindings/search.cpp cpp/bindings/small.cpp)
  target_include_directories(_core PRIVATE cpp/src)
  target_link_libraries(_core PRIVATE headcore::headcore)
  install(TARGETS _core LIBRARY DESTINATION headcore)
endif()
