#include "headcore/mesh_io.hpp"

#include "io/input.hpp"

namespace headcore {

Mesh read_mesh(const std::filesystem::path& path, bool with_uvs) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  std::ifstream stream = detail::open_file(path);
  if (extension == ".obj") return read_obj(stream, with_uvs);
  if (extension == ".ply") return read_ply(stream);
  detail::refuse("a mesh file must end in .obj or .ply");
}

}  // namespace headcore
