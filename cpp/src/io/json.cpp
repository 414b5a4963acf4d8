#include "io/json.hpp"

#include <algorithm>
#include <array>

#include "io/input.hpp"
#include "io/numbers.hpp"

namespace headcore::detail {
namespace {

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

/// The position of the first quote or brace, or the size. The C library's search is vectorised.
std::size_t find_quote_or_brace(std::string_view text) {
  constexpr std::size_t kStep = 1024;
  for (std::size_t start = 0; start < text.size(); start += kStep) {
    std::string_view before = text.substr(start, kStep);
    for (const char c : {'"', '{', '}'}) before = before.substr(0, before.find(c));
    if (before.size() < kStep) return start + before.size();
  }
  return text.size();
}

/// Steps over white space, and over `c` if it comes next.
bool take(const char*& text, char c) {
  while (*text != c && is_space(*text)) ++text;
  if (*text != c) return false;
  ++text;
  return true;
}

/// Returns the end of numbers between commas, or null if one is no number.
const char* parse_row(const char* text, std::vector<double>& numbers) {
  do {
    while (is_space(*text)) ++text;
    double value = 0;
    text = parse_double(text, value);
    if (text == nullptr) return nullptr;
    numbers.push_back(value);
  } while (take(text, ','));
  return text;
}

/// Returns the end of the array at `text`, or null if it is ragged or holds anything but numbers.
const char* parse_array(const char* text, JsonMember& member) {
  std::array<std::size_t, kMaxJsonDepth> counts{};
  std::size_t depth = 0;
  while (true) {
    while (depth < kMaxJsonDepth && take(text, '[')) counts[depth++] = 0;
    if (member.shape.empty()) member.shape.resize(depth);
    if (depth != member.shape.size()) return nullptr;
    const std::size_t before = member.numbers.size();
    text = parse_row(text, member.numbers);
    if (text == nullptr) return nullptr;
    counts[depth - 1] += member.numbers.size() - before;
    while (take(text, ']')) {
      std::size_t& size = member.shape[--depth];
      if (size != 0 && size != counts[depth]) return nullptr;
      size = counts[depth];
      if (depth == 0) return text;
      ++counts[depth - 1];
    }
    if (!take(text, ',')) return nullptr;
  }
}

class Scanner {
 public:
  Scanner(std::istream& stream, std::uint64_t bytes, std::size_t buffer)
      : input_(stream, bytes, buffer) {}

  [[nodiscard]] std::uint64_t position() const { return input_.position(); }

  [[noreturn]] void fail(const std::string& cause) const {
    refuse("not valid JSON at byte " + std::to_string(position()) + ": " + cause);
  }

  bool at_end() {
    while (input_.require(1) && is_space(input_.unread()[0])) input_.consume(1);
    return input_.unread().empty();
  }

  char peek() {
    if (at_end()) fail("the file ends early; it is truncated");
    return input_.unread()[0];
  }

  bool accept(char c) {
    if (peek() != c) return false;
    input_.consume(1);
    return true;
  }

  void expect(char c) {
    if (!accept(c)) fail(std::string("expected '") + c + "', found " + quote_word(input_.next()));
  }

  /// Calls read() at each element, up to and including `closer`.
  template <class Read>
  void for_each(char closer, const Read& read) {
    if (accept(closer)) return;
    read();
    while (accept(',')) read();
    expect(closer);
  }

  std::string key() {
    if (peek() != '"') expect('"');
    std::string text = value_text();
    expect(':');
    return text;
  }

  /// Consumes any value and returns its text.
  std::string value_text() {
    peek();
    std::size_t size = 0;
    std::size_t depth = 0;
    for (bool quoted = false;; ++size) {
      if (!input_.require(size + 1)) fail("the file ends early; it is truncated");
      const char c = input_.unread()[size];
      if (quoted) {
        size += c == '\\' ? 1 : 0;
        quoted = c != '"';
      } else if (depth == 0 && (c == ',' || c == ':' || c == ']' || c == '}' || is_space(c))) {
        break;
      } else if (c == '[' || c == '{') {
        if (++depth > kMaxJsonDepth) fail(too_deep());
      } else {
        depth -= c == ']' || c == '}' ? 1 : 0;
        quoted = c == '"';
      }
    }
    if (size == 0) fail("expected a value");
    std::string text(input_.unread().substr(0, size));
    input_.consume(size);
    return text;
  }

  /// Consumes the rest of an object by its quotes and braces alone, collecting `wanted` members.
  std::vector<JsonMember> skim_object(const std::vector<std::string>& wanted) {
    std::vector<JsonMember> members;
    for (std::size_t depth = 1; depth != 0;) {
      input_.consume(find_quote_or_brace(input_.unread()));
      if (accept('{')) {
        if (++depth > kMaxJsonDepth) fail(too_deep());
      } else if (accept('}')) {
        --depth;
      } else if (peek() == '"') {
        std::string text = value_text();
        if (depth == 1 && std::count(wanted.begin(), wanted.end(), text) != 0 && accept(':')) {
          members.push_back({std::move(text), {}, {}, value_text()});
        }
      }
    }
    return members;
  }

  /// Consumes the next value if it is a rectangular array of numbers. All of it must be buffered.
  bool read_numbers(JsonMember& member) {
    if (peek() != '[') return false;
    const char* end = parse_array(input_.next(), member);
    if (end != nullptr) input_.consume(static_cast<std::size_t>(end - input_.next()));
    return end != nullptr;
  }

 private:
  static std::string too_deep() {
    return "nested deeper than the limit of " + std::to_string(kMaxJsonDepth) + " levels";
  }

  Input input_;
};

}  // namespace

JsonIndex index_json(std::istream& stream, const std::vector<std::string>& wanted,
                     const Execution& execution) {
  Scanner scanner(stream, UINT64_MAX, Input::kBuffer);
  JsonIndex index;
  index.is_object = scanner.accept('{');
  if (!index.is_object) scanner.expect('[');
  scanner.for_each(index.is_object ? '}' : ']', [&] {
    if (execution.poll) execution.poll();
    if (index.items.size() == kMaxJsonItems)
      refuse("there are more items than the limit of " + std::to_string(kMaxJsonItems));
    JsonItem item;
    if (index.is_object) item.key = scanner.key();
    scanner.peek();
    item.begin = scanner.position();
    if (scanner.accept('{')) {
      item.members = scanner.skim_object(wanted);
    } else {
      scanner.value_text();
    }
    item.end = scanner.position();
    index.items.push_back(std::move(item));
  });
  if (!scanner.at_end()) scanner.fail("there is more after the end");
  return index;
}

std::vector<JsonMember> read_json_object(std::istream& stream, std::uint64_t bytes) {
  if (bytes > kMaxJsonItem) refuse("the item is larger than the limit of 1 GiB");
  Scanner scanner(stream, bytes, static_cast<std::size_t>(bytes));
  std::vector<JsonMember> members;
  scanner.expect('{');
  scanner.for_each('}', [&] {
    JsonMember member{scanner.key(), {}, {}, {}};
    if (!scanner.read_numbers(member)) member = {member.key, {}, {}, scanner.value_text()};
    members.push_back(std::move(member));
  });
  if (!scanner.at_end()) scanner.fail("there is more after the end");
  return members;
}

}  // namespace headcore::detail
