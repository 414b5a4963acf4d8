#pragma once

#include <filesystem>
#include <istream>
#include <vector>

#include "headcore/views.hpp"

namespace headcore {

/// The most vertices, and the most triangles, that a file may hold.
inline constexpr std::size_t kMaxFileElements = 200'000'000;

/// A mesh as its file gives it: no vertex is merged, split or dropped, and each polygon is a fan.
struct Mesh {
  std::vector<double> vertices;        ///< x, y, z of each vertex.
  std::vector<std::int64_t> faces;     ///< Three zero-based indices each; none for a point cloud.
  std::vector<double> uvs;             ///< On request: u, v of each texture vertex.
  std::vector<std::int64_t> uv_faces;  ///< On request: as `faces`, into `uvs`; -1 where absent.

  [[nodiscard]] Points vertex_rows() const { return {vertices.data(), vertices.size() / 3}; }
  [[nodiscard]] Faces face_rows() const { return {faces.data(), faces.size() / 3}; }
};

/// Reads an OBJ or PLY file, told apart by its extension in any case. Only OBJ gives UVs.
/// @throws std::invalid_argument with the cause and, where there is one, the line.
Mesh read_mesh(const std::filesystem::path& path, bool with_uvs = false);

/// As read_mesh, from a seekable stream in binary mode.
Mesh read_obj(std::istream& stream, bool with_uvs = false);
Mesh read_ply(std::istream& stream);

}  // namespace headcore
