# A project of its own: copy this folder anywhere.
cmake_minimum_required(VERSION 3.18)
project(score_mesh LANGUAGES CXX)

if(HEADCORE_SOURCE)
  add_subdirectory(${HEADCORE_SOURCE} headcore)
else()
  find_package(headcore 0.1 REQUIRED)
endif()

add_executable(score_mesh score_mesh.cpp)
target_link_libraries(score_mesh PRIVATE headcore::headcore)
