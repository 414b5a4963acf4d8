// Gigabytes of JSON that are mostly arrays of numbers: first find the items, then read any one.
// Whatever is not such an array is handed on as text, for a general parser.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

#include "headcore/execution.hpp"

namespace headcore::detail {

constexpr std::size_t kMaxJsonDepth = 32;
constexpr std::size_t kMaxJsonItems = 10'000'000;
constexpr std::uint64_t kMaxJsonItem = std::uint64_t{1} << 30U;

struct JsonMember {
  std::string key;                 // with its quotes and escapes
  std::vector<std::size_t> shape;  // of a rectangular array of numbers; else empty
  std::vector<double> numbers;
  std::string text;  // of any other value
};

/// A value of the file's outermost array or object.
struct JsonItem {
  std::string key;  // with its quotes and escapes; empty in an array
  std::uint64_t begin = 0, end = 0;
  std::vector<JsonMember> members;  // as text
};

struct JsonIndex {
  bool is_object = false;
  std::vector<JsonItem> items;
};

/// Finds the items, with the members of each whose quoted key is in `wanted`. Arrays inside items
/// are only skimmed; read_json_object checks them.
JsonIndex index_json(std::istream& stream, const std::vector<std::string>& wanted,
                     const Execution& execution = {});

/// Reads the object at the stream's position, which takes `bytes`.
std::vector<JsonMember> read_json_object(std::istream& stream, std::uint64_t bytes);

}  // namespace headcore::detail
