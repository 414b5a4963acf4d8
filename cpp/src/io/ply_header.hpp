#pragma once

#include "io/input.hpp"

namespace headcore::detail {

enum class PlyType : std::uint8_t { kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF32, kF64 };

std::size_t size_of(PlyType type);

struct PlyProperty {
  /// The first three are also the axis.
  enum Use : std::uint8_t { kX, kY, kZ, kCorners, kIgnored };

  Use use = kIgnored;
  PlyType type = PlyType::kU8;
  bool is_list = false;
  PlyType count_type = PlyType::kU8;
};

struct PlyElement {
  std::string name;
  std::size_t count = 0;
  std::vector<PlyProperty> properties;

  [[nodiscard]] bool has(PlyProperty::Use use) const;
};

struct PlyHeader {
  bool is_text = true;
  bool is_big_endian = false;
  std::vector<PlyElement> elements;
  std::size_t vertices = 0;
  std::size_t lines = 0;
};

/// Consumes the header, and checks that it describes a mesh or a point cloud.
PlyHeader read_ply_header(Input& input);

}  // namespace headcore::detail
