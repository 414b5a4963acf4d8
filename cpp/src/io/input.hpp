// A file read through one small buffer, which stays in the cache.
#pragma once

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "buffer.hpp"

namespace headcore::detail {

/// @throws std::invalid_argument with the system's reason.
std::ifstream open_file(const std::filesystem::path& path);

[[noreturn]] inline void refuse(const std::string& cause) { throw std::invalid_argument(cause); }

[[noreturn]] inline void refuse_line(std::size_t line, const std::string& cause) {
  refuse("line " + std::to_string(line) + ": " + cause);
}

/// The word at `text`, quoted, shortened and made printable for a message.
std::string quote_word(const char* text);

class Input {
 public:
  /// The buffer always has this many zeros after its data, so parsers may read a word ahead.
  static constexpr std::size_t kPadding = 64;
  static constexpr std::size_t kBuffer = std::size_t{1} << 17U;
  static constexpr std::size_t kMaxRecord = std::size_t{64} << 20U;

  /// Reads from the stream's position on, `limit` bytes at most. Skips a UTF-8 byte order mark.
  /// @throws std::invalid_argument for an empty file, a Git LFS pointer or UTF-16.
  explicit Input(std::istream& stream, std::uint64_t limit = UINT64_MAX,
                 std::size_t buffer = kBuffer);

  /// The bytes that are buffered and not yet consumed.
  [[nodiscard]] std::string_view unread() const { return {buffer_.data() + begin_, end_ - begin_}; }
  /// Where they start. Zeros follow them.
  [[nodiscard]] const char* next() const { return buffer_.data() + begin_; }
  void consume(std::size_t bytes) { begin_ += bytes; }

  /// The bytes not yet consumed, buffered or not.
  [[nodiscard]] std::uint64_t remaining() const { return unbuffered_ + (end_ - begin_); }

  /// The bytes consumed so far.
  [[nodiscard]] std::uint64_t position() const { return size_ - remaining(); }

  /// Buffers more, which moves unread(). False at the end of the file.
  bool read_more();

  /// False if the file ends before unread() has `bytes`.
  bool require(std::size_t bytes) {
    while (end_ - begin_ < bytes) {
      if (!read_more()) return false;
    }
    return true;
  }

  /// Consumes whole lines, the last ending in '\n' and not continued. Empty at the end.
  std::string_view lines();

 private:
  std::istream& stream_;
  std::uint64_t size_ = 0;
  std::uint64_t unbuffered_ = 0;
  std::size_t capacity_ = 0;
  Buffer<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

template <class T>
void reserve(std::vector<T>& values, std::uint64_t count) {
  values.reserve(static_cast<std::size_t>(count));
  prefer_huge_pages(values.data(), values.capacity() * sizeof(T));
}

}  // namespace headcore::detail
