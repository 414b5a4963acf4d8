#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "arrays.hpp"
#include "headcore/mesh_io.hpp"
#include "io/format.hpp"
#include "io/input.hpp"
#include "io/json.hpp"

namespace headcore::bindings {
namespace {

using Path = std::filesystem::path;

template <class T>
Array<T> table(std::vector<T>&& values, std::size_t columns) {
  const std::size_t count = values.size() / columns;
  return adopt(std::move(values), {count, columns});
}

py::tuple mesh_arrays(const Path& path, bool with_uvs) {
  Mesh mesh = unlocked([&] { return read_mesh(path, with_uvs); });
  const py::object vertices = table(std::move(mesh.vertices), 3);
  const py::object faces = table(std::move(mesh.faces), 3);
  if (!with_uvs) return py::make_tuple(vertices, faces);
  return py::make_tuple(vertices, faces, table(std::move(mesh.uvs), 2),
                        table(std::move(mesh.uv_faces), 3));
}

/// Pairs of a key, as JSON text, and an array or JSON text.
py::list member_list(std::vector<detail::JsonMember>& members) {
  py::list pairs;
  for (detail::JsonMember& member : members) {
    const py::object value = member.shape.empty()
                                 ? py::object(py::bytes(member.text))
                                 : py::object(adopt(std::move(member.numbers), member.shape));
    pairs.append(py::make_tuple(py::bytes(member.key), value));
  }
  return pairs;
}

py::tuple index_json(const Path& path, const std::vector<std::string>& wanted) {
  detail::JsonIndex index = unlocked([&] {
    std::ifstream stream = detail::open_file(path);
    return detail::index_json(stream, wanted, interruptible(1));
  });
  py::list items;
  for (detail::JsonItem& item : index.items) {
    items.append(
        py::make_tuple(py::bytes(item.key), item.begin, item.end, member_list(item.members)));
  }
  return py::make_tuple(index.is_object, items);
}

py::list read_json_object(const Path& path, std::uint64_t begin, std::uint64_t end) {
  std::vector<detail::JsonMember> members = unlocked([&] {
    std::ifstream stream = detail::open_file(path);
    stream.seekg(static_cast<std::streamoff>(begin));
    return detail::read_json_object(stream, end - begin);
  });
  return member_list(members);
}

py::bytes format_rows(py::handle values, std::size_t columns, std::size_t whole_columns,
                      const std::string& prefix, const std::string& line_end) {
  const Span<const double> view = span<double>(values);
  return unlocked(
      [&] { return detail::format_rows(view, columns, whole_columns, prefix, line_end); });
}

}  // namespace

void bind_files(py::module_& module) {
  module.def("read_mesh", &mesh_arrays);
  module.def("index_json", &index_json);
  module.def("read_json_object", &read_json_object);
  module.def("format_rows", &format_rows);
}

}  // namespace headcore::bindings
