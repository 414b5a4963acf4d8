// Each parser on arbitrary bytes, for the tests and the fuzzers. A parser may refuse with
// std::invalid_argument; whatever it accepts must be sound, or std::logic_error is thrown.
#pragma once

#include <sstream>

#include "check.hpp"
#include "headcore/mesh_io.hpp"
#include "io/json.hpp"

namespace headcore::tests {

inline void check_sound(const Mesh& mesh) {
  CHECK(!mesh.vertices.empty() && mesh.vertices.size() % 3 == 0 && mesh.faces.size() % 3 == 0);
  CHECK(refusal([&] {
          check_points(mesh.vertex_rows(), "vertices");
          check_faces(mesh.face_rows(), mesh.vertex_rows().size);
        }).empty());
  CHECK(mesh.uv_faces.empty() || mesh.uv_faces.size() == mesh.faces.size());
  for (const std::int64_t index : mesh.uv_faces) {
    CHECK(index >= -1 && index < static_cast<std::int64_t>(mesh.uvs.size() / 2));
  }
}

inline void parse_obj(const std::string& bytes) {
  for (const bool with_uvs : {false, true}) {
    std::istringstream stream(bytes);
    check_sound(read_obj(stream, with_uvs));
  }
}

inline void parse_ply(const std::string& bytes) {
  std::istringstream stream(bytes);
  check_sound(read_ply(stream));
}

inline void parse_json(const std::string& bytes) {
  std::istringstream stream(bytes);
  for (const detail::JsonItem& item : detail::index_json(stream, {"\"id\""}).items) {
    CHECK(item.begin < item.end && item.end <= bytes.size());
    stream.seekg(static_cast<std::streamoff>(item.begin));
    for (const detail::JsonMember& member :
         detail::read_json_object(stream, item.end - item.begin)) {
      std::size_t size = member.shape.empty() ? 0 : 1;
      for (const std::size_t extent : member.shape) size *= extent;
      CHECK(size == member.numbers.size());
    }
  }
}

}  // namespace headcore::tests
