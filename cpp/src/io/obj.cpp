#include "io/mesh_text.hpp"

namespace headcore {
namespace detail {
namespace {

/// The greatest index that faces use, checked at the end because it may point ahead.
struct Reach {
  std::int64_t index = 0;
  std::size_t line = 0;

  void check(std::size_t count, const char* one, const char* many) const {
    if (static_cast<std::size_t>(index) <= count) return;
    refuse_line(line, std::string("a face uses ") + one + " " + std::to_string(index) +
                          ", but the file has " + std::to_string(count) + " " + many);
  }
};

class ObjReader {
 public:
  explicit ObjReader(bool with_uvs) : with_uvs_(with_uvs) {}

  Mesh read(std::istream& stream) {
    Input input(stream);
    // Room for a usual mesh of this size. Pages that stay unused cost nothing.
    const std::uint64_t bytes = std::min<std::uint64_t>(input.remaining(), 1U << 30U);
    reserve(mesh_.vertices, bytes / 14);
    reserve(mesh_.faces, bytes / 8);
    for (std::string_view text = input.lines(); !text.empty(); text = input.lines()) {
      end_ = text.data() + text.size();
      for (const char* next = text.data(); next != end_; ++line_) {
        next = line_end(read_record(skip_blanks(next)), end_) + 1;
      }
      check_size(mesh_);
    }
    if (mesh_.vertices.empty()) refuse("there are no vertices: no line starts with 'v'");
    vertex_reach_.check(mesh_.vertices.size() / 3, "vertex", "vertices");
    if (!mesh_.uvs.empty()) uv_reach_.check(mesh_.uvs.size() / 2, "texture vertex", "of them");
    if (mesh_.uvs.empty()) std::fill(mesh_.uv_faces.begin(), mesh_.uv_faces.end(), -1);
    return std::move(mesh_);
  }

 private:
  static bool ends_record(char c) { return c == '\n' || c == '#'; }
  static bool ends_word(char c) {
    return c == ' ' || c == '\n' || is_blank(c) || c == '#' || c == '\\';
  }

  /// Returns some place on the record's last line.
  const char* read_record(const char* text) {
    if (text[0] == 'v' && ends_word(text[1])) return read_vertex(text + 1);
    if (text[0] == 'f' && ends_word(text[1])) return read_face(text + 1);
    if (with_uvs_ && text[0] == 'v' && text[1] == 't' && ends_word(text[2]))
      return read_uv(text + 2);
    if (text[0] == 0) refuse_line(line_, "there are zero bytes; the file is damaged or is not OBJ");
    if ((text[0] == 'V' || text[0] == 'F') && is_blank(text[1])) {
      refuse_line(line_, "OBJ keywords are lower case: write 'v' and 'f'");
    }
    return text;
  }

  /// Moves to the next word, across continued lines.
  const char* next_word(const char* text) {
    if (text[0] == ' ' && text[1] > ' ' && text[1] != '\\') return text + 1;
    for (text = skip_blanks(text); *text == '\\'; text = skip_blanks(text + 1)) {
      const char* after = skip_blanks(text + 1);
      if (*after != '\n') break;
      if (after + 1 == end_) return after;
      text = after;
      ++line_;
    }
    return text;
  }

  const char* read_number(const char* text, std::vector<double>& values) const {
    double value = 0;
    const char* end = parse_double(text, value);
    if (end == nullptr || !ends_word(*end)) {
      if (ends_record(*text)) refuse_line(line_, "the vertex is incomplete: it needs x, y and z");
      refuse_number(line_, text, "a number");
    }
    if (!is_coordinate(value)) refuse_line(line_, kBadCoordinate);
    values.push_back(value);
    return end;
  }

  const char* read_vertex(const char* text) {
    for (int axis = 0; axis < 3; ++axis) text = read_number(next_word(text), mesh_.vertices);
    return text;
  }

  const char* read_uv(const char* text) {
    text = next_word(read_number(next_word(text), mesh_.uvs));
    if (!ends_record(*text)) return read_number(text, mesh_.uvs);
    mesh_.uvs.push_back(0);
    return text;
  }

  /// The zero-based index for one that counts from 1, or back from the `count` read so far.
  std::int64_t resolve(std::int64_t index, std::size_t count, Reach& reach) const {
    if (index > 0) {
      if (index > static_cast<std::int64_t>(count) && index > reach.index) reach = {index, line_};
      return index - 1;
    }
    if (index == 0) refuse_line(line_, "a face uses index 0, but OBJ indices start at 1");
    if (static_cast<std::size_t>(-index) > count) {
      refuse_line(line_, "index " + std::to_string(index) + " counts back past the " +
                             std::to_string(count) + " vertices read so far");
    }
    return static_cast<std::int64_t>(count) + index;
  }

  const char* read_face(const char* text) {
    const std::size_t vertex_count = mesh_.vertices.size() / 3;
    if (!with_uvs_) {
      if (const char* end = add_plain_triangle(text, 1, vertex_count, mesh_.faces)) return end;
    }
    std::size_t corners = 0;
    for (text = next_word(text); !ends_record(*text); text = next_word(text), ++corners) {
      std::int64_t index = 0;
      const char* end = parse_index(text, index);
      if (end == nullptr || !(ends_word(*end) || *end == '/'))
        refuse_number(line_, text, "an index");
      add_corner(mesh_.faces, corners, resolve(index, vertex_count, vertex_reach_));
      if (with_uvs_) {
        const bool given = *end == '/' && parse_index(end + 1, index) != nullptr;
        add_corner(mesh_.uv_faces, corners,
                   given ? resolve(index, mesh_.uvs.size() / 2, uv_reach_) : -1);
      }
      for (text = end; *text == '/';) text += 1 + Digits(text + 1).count;
      while (!ends_word(*text)) ++text;
    }
    if (corners < 3) {
      refuse_line(line_, "a face has " + std::to_string(corners) +
                             " corners and needs at least 3; the file may be truncated");
    }
    return text;
  }

  bool with_uvs_;
  Mesh mesh_;
  const char* end_ = nullptr;
  std::size_t line_ = 1;
  Reach vertex_reach_;
  Reach uv_reach_;
};

}  // namespace
}  // namespace detail

Mesh read_obj(std::istream& stream, bool with_uvs) {
  return detail::ObjReader(with_uvs).read(stream);
}

}  // namespace headcore
