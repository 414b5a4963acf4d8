// A test harness small enough to cross-compile anywhere.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace headcore::tests {

struct Test {
  const char* name;
  void (*run)();
};

std::vector<Test> kernel_tests();
std::vector<Test> file_tests();

inline void check(bool holds, const char* claim, int line) {
  if (!holds) throw std::logic_error("line " + std::to_string(line) + ": " + claim);
}

/// The message of the std::invalid_argument that call() throws; empty if it throws none.
template <class Call>
std::string refusal(const Call& call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "";
}

inline bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

}  // namespace headcore::tests

#define CHECK(...) headcore::tests::check((__VA_ARGS__), #__VA_ARGS__, __LINE__)
