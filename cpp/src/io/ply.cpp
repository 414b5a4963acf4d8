#include <algorithm>

#include "io/mesh_text.hpp"
#include "io/ply_header.hpp"

namespace headcore {
namespace detail {
namespace {

template <class T>
T read_as(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Where the reading stands, for messages.
struct Progress {
  const PlyElement* element = nullptr;
  std::size_t done = 0;
  std::int64_t vertices = 0;  // as the header declares

  [[nodiscard]] std::string shortfall() const {
    return "the header declares " + std::to_string(element->count) + " of " +
           quote_word(element->name.c_str()) + " and the data holds " + std::to_string(done);
  }

  [[noreturn]] void refuse_end() const { refuse("the file is truncated: " + shortfall()); }
};

/// The values of a text body, one record a line.
class TextValues {
 public:
  TextValues(Input& input, std::size_t header_lines, Progress& progress)
      : input_(input), progress_(progress), line_(header_lines + 1) {}

  /// Takes the coming lines for as long as they are plain triangles.
  void read_plain_records(Mesh& mesh) {
    const PlyElement& element = *progress_.element;
    if (element.properties.size() != 1 || !element.has(PlyProperty::kCorners)) return;
    const auto vertices = static_cast<std::uint64_t>(progress_.vertices);
    for (; progress_.done < element.count && has_more() && *next_ == '3'; ++progress_.done) {
      const char* end = add_plain_triangle(next_ + 1, 0, vertices, mesh.faces);
      if (end == nullptr) return;
      next_ = end;
    }
  }

  void begin_record() {
    if (!has_more()) progress_.refuse_end();
  }

  void end_record() const {
    if (*next_ != '\n')
      fail("this line has too many values; " + progress_.shortfall() + " before it");
  }

  double number(PlyType /*type*/) {
    double value = 0;
    step(parse_double(next_, value), "a number");
    return value;
  }

  std::int64_t whole(PlyType /*type*/) {
    std::int64_t value = 0;
    step(parse_index(next_, value), "a whole number");
    return value;
  }

  void skip(PlyType /*type*/, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const char* end = next_;
      while (*end != '\n' && !is_blank(*end)) ++end;
      step(end == next_ ? nullptr : end, "a value");
    }
  }

  /// Moves to the next line that is not blank.
  bool has_more() {
    while (true) {
      if (next_ == end_) {
        const std::string_view text = input_.lines();
        if (text.empty()) return false;
        next_ = text.data();
        end_ = next_ + text.size();
      }
      next_ = skip_blanks(next_);
      if (*next_ != '\n') return true;
      ++next_;
      ++line_;
    }
  }

  [[noreturn]] void fail(const std::string& cause) const { refuse_line(line_, cause); }

 private:
  void step(const char* end, const char* wanted) {
    if (end == nullptr || !(is_blank(*end) || *end == '\n')) {
      if (*next_ != '\n') refuse_number(line_, next_, wanted);
      fail("this line is incomplete; " + progress_.shortfall() + " before it");
    }
    next_ = skip_blanks(end);
  }

  Input& input_;
  Progress& progress_;
  std::size_t line_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
};

/// The values of a binary body.
class BinaryValues {
 public:
  BinaryValues(Input& input, bool is_big_endian, Progress& progress)
      : input_(input),
        progress_(progress),
        swapped_(is_big_endian == (read_as<std::uint16_t>("\1") == 1)) {}

  /// Takes in bulk the coming records that have the layout of nearly all real files.
  void read_plain_records(Mesh& mesh) {
    const std::vector<PlyProperty>& properties = progress_.element->properties;
    if (swapped_) return;
    if (properties[0].use == PlyProperty::kCorners && properties.size() == 1 &&
        size_of(properties[0].count_type) == 1 &&
        (properties[0].type == PlyType::kI32 || properties[0].type == PlyType::kU32)) {
      read_triangles(mesh.faces);
      return;
    }
    if (properties.size() < 3) return;
    std::size_t stride = 0;
    for (std::size_t i = 0; i < properties.size(); ++i) {
      if (properties[i].is_list) return;
      if (i < 3 && (properties[i].use != i || properties[i].type != properties[0].type)) return;
      stride += size_of(properties[i].type);
    }
    if (properties[0].type == PlyType::kF32) read_points<float>(mesh.vertices, stride);
    if (properties[0].type == PlyType::kF64) read_points<double>(mesh.vertices, stride);
  }

  static void begin_record() {}
  static void end_record() {}

  double number(PlyType type) {
    const std::size_t size = size_of(type);
    if (!input_.require(size)) progress_.refuse_end();
    auto bytes = read_as<std::array<char, 8>>(input_.next());
    input_.consume(size);
    const char* value = swapped_ ? bytes.data() + (bytes.size() - size) : bytes.data();
    if (swapped_) std::reverse(bytes.begin(), bytes.end());
    switch (type) {
      case PlyType::kI8:
        return read_as<std::int8_t>(value);
      case PlyType::kU8:
        return read_as<std::uint8_t>(value);
      case PlyType::kI16:
        return read_as<std::int16_t>(value);
      case PlyType::kU16:
        return read_as<std::uint16_t>(value);
      case PlyType::kI32:
        return read_as<std::int32_t>(value);
      case PlyType::kU32:
        return read_as<std::uint32_t>(value);
      case PlyType::kI64:
        return static_cast<double>(read_as<std::int64_t>(value));
      case PlyType::kU64:
        return static_cast<double>(read_as<std::uint64_t>(value));
      case PlyType::kF32:
        return read_as<float>(value);
      default:
        return read_as<double>(value);
    }
  }

  std::int64_t whole(PlyType type) {
    const double value = number(type);
    if (!(std::abs(value) < 1e18) ||
        value != static_cast<double>(static_cast<std::int64_t>(value))) {
      fail("an index or a count is not a whole number");
    }
    return static_cast<std::int64_t>(value);
  }

  void skip(PlyType type, std::size_t count) {
    if (!input_.require(count * size_of(type))) progress_.refuse_end();
    input_.consume(count * size_of(type));
  }

  bool has_more() {
    for (; input_.require(1); input_.consume(1)) {
      const char c = input_.unread()[0];
      if (!is_blank(c) && c != '\n' && c != 0) return true;
    }
    return false;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    refuse(quote_word(progress_.element->name.c_str()) + " " + std::to_string(progress_.done) +
           ": " + cause);
  }

 private:
  /// How many whole records are buffered and still due; few enough to stay in the cache.
  std::size_t batch(std::size_t stride) {
    if (!input_.require(stride)) return 0;
    return std::min(
        {input_.unread().size() / stride, progress_.element->count - progress_.done, kBatch});
  }

  /// Appends three values per record for as long as read(bytes, values) accepts them.
  template <class T, class Read>
  void read_triples(std::vector<T>& out, std::size_t stride, const Read& read) {
    for (std::size_t count = batch(stride); count != 0; count = batch(stride)) {
      const char* bytes = input_.next();
      std::array<T, 3 * kBatch> values;
      std::size_t taken = 0;
      while (taken < count && read(bytes + taken * stride, &values[3 * taken])) ++taken;
      out.insert(out.end(), values.data(), values.data() + 3 * taken);
      input_.consume(taken * stride);
      progress_.done += taken;
      if (taken < count) return;
    }
  }

  template <class T>
  void read_points(std::vector<double>& vertices, std::size_t stride) {
    read_triples(vertices, stride, [](const char* bytes, double* xyz) {
      for (std::size_t axis = 0; axis < 3; ++axis) xyz[axis] = read_as<T>(bytes + axis * sizeof(T));
      return is_coordinate(std::abs(xyz[0]) + std::abs(xyz[1]) + std::abs(xyz[2]));
    });
  }

  void read_triangles(std::vector<std::int64_t>& faces) {
    read_triples(faces, 13, [count = progress_.vertices](const char* bytes, std::int64_t* corners) {
      for (std::size_t i = 0; i < 3; ++i) corners[i] = read_as<std::uint32_t>(bytes + 1 + 4 * i);
      return *bytes == 3 && std::max({corners[0], corners[1], corners[2]}) < count;
    });
  }

  static constexpr std::size_t kBatch = 256;

  Input& input_;
  Progress& progress_;
  bool swapped_;
};

template <class Values>
void read_corners(Values& values, PlyType type, std::size_t count, std::int64_t vertices,
                  Mesh& mesh) {
  if (count < 3)
    values.fail("a face has " + std::to_string(count) + " corners and needs at least 3");
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t index = values.whole(type);
    if (index < 0 || index >= vertices) {
      values.fail("a face uses vertex " + std::to_string(index) + ", out of range for " +
                  std::to_string(vertices) + " vertices; PLY indices start at 0");
    }
    add_corner(mesh.faces, i, index);
  }
}

template <class Values>
void read_record(Values& values, const Progress& progress, Mesh& mesh) {
  std::array<double, 3> point{};
  bool is_vertex = false;
  values.begin_record();
  for (const PlyProperty& property : progress.element->properties) {
    const auto count =
        static_cast<std::size_t>(property.is_list ? values.whole(property.count_type) : 1);
    if (count > Input::kMaxRecord / 8) values.fail("a list has a negative or enormous length");
    if (property.use == PlyProperty::kIgnored) {
      values.skip(property.type, count);
    } else if (property.use == PlyProperty::kCorners) {
      read_corners(values, property.type, count, progress.vertices, mesh);
    } else {
      point[property.use] = values.number(property.type);
      if (!is_coordinate(point[property.use])) values.fail(kBadCoordinate);
      is_vertex = true;
    }
  }
  values.end_record();
  if (is_vertex) {
    for (const double coordinate : point) mesh.vertices.push_back(coordinate);
  }
}

template <class Values>
Mesh read_body(Values values, const PlyHeader& header, std::uint64_t bytes, Progress& progress) {
  Mesh mesh;
  for (const PlyElement& element : header.elements) {
    if (element.properties.empty() || element.count == 0) continue;
    // Every value takes a byte or more, so a header cannot claim memory that its file lacks.
    const std::uint64_t room = std::min<std::uint64_t>(3 * std::uint64_t{element.count}, bytes);
    if (element.name == "vertex") reserve(mesh.vertices, room);
    if (element.name == "face") reserve(mesh.faces, room);
    progress = {&element, 0, static_cast<std::int64_t>(header.vertices)};
    for (; progress.done < element.count; ++progress.done) {
      values.read_plain_records(mesh);
      if (progress.done == element.count) break;
      read_record(values, progress, mesh);
      check_size(mesh);
    }
  }
  if (values.has_more())
    refuse("there is more data than the header declares; its counts are too low");
  return mesh;
}

}  // namespace
}  // namespace detail

Mesh read_ply(std::istream& stream) {
  detail::Input input(stream);
  const detail::PlyHeader header = read_ply_header(input);
  const std::uint64_t bytes = input.remaining();
  detail::Progress progress;
  if (header.is_text)
    return read_body(detail::TextValues(input, header.lines, progress), header, bytes, progress);
  return read_body(detail::BinaryValues(input, header.is_big_endian, progress), header, bytes,
                   progress);
}

}  // namespace headcore
