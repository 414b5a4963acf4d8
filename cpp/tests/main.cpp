// Runs every test on every vector target that the CPU has.
#include <iostream>

#include "check.hpp"
#include "headcore/simd.hpp"

int main() try {
  int passed = 0;
  int failed = 0;
  for (const std::string& target : headcore::simd_targets()) {
    headcore::set_simd_target(target);
    std::cout << "target " << target << '\n';
    for (const auto& tests : {headcore::tests::kernel_tests(), headcore::tests::file_tests()}) {
      for (const headcore::tests::Test& test : tests) {
        try {
          test.run();
          ++passed;
        } catch (const std::exception& error) {
          std::cout << "FAILED " << test.name << ": " << error.what() << '\n';
          ++failed;
        }
      }
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed == 0 ? 0 : 1;
} catch (...) {
  return 1;
}
