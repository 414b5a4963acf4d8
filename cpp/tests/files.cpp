// The parsers on small files, whole and damaged. Under sanitizers this checks their bounds.
#include "io/format.hpp"
#include "parsers.hpp"

namespace headcore::tests {
namespace {

using namespace std::string_literals;

constexpr const char* kObj =
    "v 0 0 0\nv 1.5 0 \\\n0\nv -.25 1e1 +2 # c\nvt 0 1\nf 1/1 2/1/1 -1//1 3.0\r\n";
constexpr const char* kJson =
    R"([{"id": "a\"", "v": [[1, -2.5e1], [NaN, 4]], "o": {"k": [null]}}])";

std::string ply(const char* format, const std::string& body) {
  return "ply\nformat "s + format + " 1.0\nelement vertex 3\nproperty float x\nproperty float y\n" +
         "property float z\nelement face 1\nproperty list uchar int vertex_index\nend_header\n" +
         body;
}

std::string text_ply() { return ply("ascii", "0 0 0\n1 0 0\n0 2 0\n3 2 1 0\n"); }

std::string binary_ply() {
  return ply("binary_little_endian",
             std::string(28, '\0') + "\0\0\0\x40\0\0\0\0\3\2\0\0\0\1\0\0\0\0\0\0\0"s);
}

void whole_files() {
  std::istringstream obj(kObj);
  const Mesh mesh = read_obj(obj, true);
  CHECK(mesh.vertices == std::vector<double>{0, 0, 0, 1.5, 0, 0, -0.25, 10, 2});
  CHECK(mesh.faces == std::vector<std::int64_t>{0, 1, 2, 0, 2, 2});
  CHECK(mesh.uv_faces == std::vector<std::int64_t>{0, 0, -1, 0, -1, -1});
  for (const std::string& bytes : {text_ply(), binary_ply()}) {
    std::istringstream stream(bytes);
    const Mesh triangle = read_ply(stream);
    CHECK(triangle.vertices[7] == 2 && triangle.faces == std::vector<std::int64_t>{2, 1, 0});
  }
  CHECK(refusal([] { parse_json(kJson); }).empty());
  CHECK(contains(refusal([] { read_mesh("no such file.obj"); }), "cannot be read"));
}

/// Cuts a file at every length, and changes each of its bytes in turn.
void damage(void (*parse)(const std::string&), const std::string& bytes) {
  std::size_t refused = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    refused += refusal([&] { parse(bytes.substr(0, i)); }).empty() ? 0 : 1;
    for (const char other : {'\0', '\n', '9', '\\', '\xFF'}) {
      std::string changed = bytes;
      changed[i] = other;
      refused += refusal([&] { parse(changed); }).empty() ? 0 : 1;
    }
  }
  CHECK(refused > bytes.size());
}

void damaged_files() {
  damage(parse_obj, kObj);
  damage(parse_ply, text_ply());
  damage(parse_ply, binary_ply());
  damage(parse_json, kJson);
}

void formatting() {
  const std::vector<double> values{7, 0, 2, -1e-5, 3, 1e22, 4, 0.1};
  CHECK(detail::format_rows({values.data(), values.size()}, 2, 1, "v ", "\n") ==
        "v 7 0.0\nv 2 -1e-05\nv 3 1e+22\nv 4 0.1\n");
}

}  // namespace

std::vector<Test> file_tests() {
  return {
      {"whole files", whole_files}, {"damaged files", damaged_files}, {"formatting", formatting}};
}

}  // namespace headcore::tests
