#include "io/ply_header.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "headcore/mesh_io.hpp"

namespace headcore::detail {
namespace {

constexpr std::size_t kMaxHeaderBytes = std::size_t{1} << 20U;

struct TypeName {
  std::string_view plain, sized;
  std::size_t bytes;
};

// In the order of PlyType.
constexpr std::array<TypeName, 10> kTypes{{{"char", "int8", 1},
                                           {"uchar", "uint8", 1},
                                           {"short", "int16", 2},
                                           {"ushort", "uint16", 2},
                                           {"int", "int32", 4},
                                           {"uint", "uint32", 4},
                                           {"long", "int64", 8},
                                           {"ulong", "uint64", 8},
                                           {"float", "float32", 4},
                                           {"double", "float64", 8}}};

using Words = std::array<std::string, 5>;

/// The first words of the next line, in lower case.
Words read_words(Input& input) {
  std::size_t end = 0;
  while ((end = input.unread().find_first_of("\r\n")) == std::string_view::npos) {
    if (input.unread().size() > kMaxHeaderBytes || !input.read_more()) {
      refuse("the header has no 'end_header' line; the file is truncated or is not PLY");
    }
  }
  Words words;
  std::size_t word = 0;
  for (const char c : input.unread().substr(0, end)) {
    if (static_cast<unsigned char>(c) > ' ') {
      words[word] += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    } else if (!words[word].empty()) {
      ++word;
    }
    if (word == words.size()) break;
  }
  input.require(end + 2);
  input.consume(end + (input.unread().substr(end, 2) == "\r\n" ? 2 : 1));
  return words;
}

PlyType type_named(const std::string& name, std::size_t line) {
  for (std::size_t i = 0; i < kTypes.size(); ++i) {
    if (name == kTypes[i].plain || name == kTypes[i].sized) return static_cast<PlyType>(i);
  }
  refuse_line(line, quote_word(name.c_str()) + " is not a PLY type");
}

PlyElement make_element(const Words& words, std::size_t line) {
  std::uint64_t count = 0;
  const char* end = words[2].data() + words[2].size();
  const auto parsed = std::from_chars(words[2].data(), end, count);
  if (parsed.ptr != end || words[2].empty())
    refuse_line(line, quote_word(words[2].c_str()) + " is not a count");
  if (parsed.ec != std::errc() || count > kMaxFileElements) {
    refuse_line(line, "the header promises " + quote_word(words[2].c_str()) +
                          " elements; the limit is " + std::to_string(kMaxFileElements));
  }
  return {words[1], static_cast<std::size_t>(count), {}};
}

void add_property(PlyElement& element, const Words& words, std::size_t line) {
  PlyProperty property;
  property.is_list = words[1] == "list";
  property.type = type_named(words[property.is_list ? 3 : 1], line);
  if (property.is_list) {
    property.count_type = type_named(words[2], line);
    if (element.name == "face" && (words[4] == "vertex_indices" || words[4] == "vertex_index")) {
      property.use = PlyProperty::kCorners;
    }
  } else if (element.name == "vertex" && (words[2] == "x" || words[2] == "y" || words[2] == "z")) {
    property.use = static_cast<PlyProperty::Use>(words[2][0] - 'x');
  }
  if (property.use != PlyProperty::kIgnored && element.has(property.use)) {
    refuse_line(line, "this property is declared twice");
  }
  element.properties.push_back(property);
}

/// Checks the elements, and returns the number of vertices.
std::size_t count_vertices(const std::vector<PlyElement>& elements) {
  std::size_t vertices = 0;
  for (const PlyElement& element : elements) {
    if (element.count == 0) continue;
    if (element.name == "vertex") {
      if (vertices != 0) refuse("the header declares vertices twice");
      vertices = element.count;
      if (!element.has(PlyProperty::kX) || !element.has(PlyProperty::kY) ||
          !element.has(PlyProperty::kZ)) {
        refuse("the vertices lack one of the properties x, y and z");
      }
    } else if (element.name == "face" && !element.has(PlyProperty::kCorners)) {
      refuse("the faces have no list called vertex_indices or vertex_index");
    } else if (element.name == "tristrips") {
      refuse("triangle strips are not supported; save the mesh with plain faces");
    }
  }
  if (vertices == 0) refuse("the header declares no vertices");
  return vertices;
}

}  // namespace

std::size_t size_of(PlyType type) { return kTypes[static_cast<std::size_t>(type)].bytes; }

bool PlyElement::has(PlyProperty::Use use) const {
  return std::any_of(properties.begin(), properties.end(),
                     [&](const PlyProperty& each) { return each.use == use; });
}

PlyHeader read_ply_header(Input& input) {
  PlyHeader header;
  bool started = false;
  bool has_format = false;
  while (true) {
    const Words words = read_words(input);
    const std::size_t line = ++header.lines;
    if (input.position() > kMaxHeaderBytes) refuse("the header is longer than the limit of 1 MiB");
    if (words[0].empty()) continue;
    if (!started && words[0] != "ply") refuse_line(line, "a PLY file starts with the word 'ply'");
    started = true;
    if (words[0] == "end_header") break;
    if (words[0] == "format") {
      header.is_text = words[1] == "ascii";
      header.is_big_endian = words[1] == "binary_big_endian";
      has_format = header.is_text || header.is_big_endian || words[1] == "binary_little_endian";
    } else if (words[0] == "element") {
      header.elements.push_back(make_element(words, line));
    } else if (words[0] == "property") {
      if (header.elements.empty()) refuse_line(line, "a property comes before any element");
      add_property(header.elements.back(), words, line);
    }
  }
  if (!has_format) refuse("the format must be ascii, binary_little_endian or binary_big_endian");
  header.vertices = count_vertices(header.elements);
  return header;
}

}  // namespace headcore::detail
