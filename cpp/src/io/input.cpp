#include "io/input.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace headcore::detail {

std::ifstream open_file(const std::filesystem::path& path) {
  std::ifstream stream;
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) refuse("cannot be read: " + error.message());
  if (!std::filesystem::is_regular_file(status)) refuse("cannot be read: not a regular file");
  stream.open(path, std::ios::binary);
  if (!stream) refuse("cannot be read: " + std::generic_category().message(errno));
  return stream;
}

std::string quote_word(const char* text) {
  std::string word;
  for (; word.size() < 24 && static_cast<unsigned char>(*text) > ' '; ++text) {
    word += static_cast<unsigned char>(*text) < 127 ? *text : '?';
  }
  return "'" + word + "'";
}

Input::Input(std::istream& stream, std::uint64_t limit, std::size_t buffer) : stream_(stream) {
  const std::streampos start = stream.tellg();
  const std::streamoff length = stream.seekg(0, std::ios::end).tellg() - start;
  if (!stream.seekg(start)) refuse("cannot be read: the stream is not seekable");
  if (length <= 0 || limit == 0) refuse("the file is empty");
  size_ = unbuffered_ = std::min(limit, static_cast<std::uint64_t>(length));
  capacity_ = static_cast<std::size_t>(std::min<std::uint64_t>(size_, buffer));
  buffer_ = Buffer<char>(capacity_ + kPadding + 1);
  read_more();
  const auto starts_with = [&](std::string_view text) {
    return unread().substr(0, text.size()) == text;
  };
  if (starts_with("\xEF\xBB\xBF")) consume(3);
  if (starts_with("\xFF\xFE") || starts_with("\xFE\xFF"))
    refuse("the text is UTF-16; save it as UTF-8");
  if (starts_with("version https://git-lfs")) {
    refuse("this is a Git LFS pointer, not the file itself; run 'git lfs pull'");
  }
}

bool Input::read_more() {
  if (unbuffered_ == 0) return false;
  const std::string_view kept = unread();
  if (kept.size() < capacity_) {
    std::memmove(buffer_.data(), kept.data(), kept.size());
  } else {
    if (capacity_ >= kMaxRecord) refuse("a line or record is longer than the limit of 64 MiB");
    capacity_ *= 2;
    Buffer<char> larger(capacity_ + kPadding + 1);
    std::memcpy(larger.data(), kept.data(), kept.size());
    buffer_ = std::move(larger);
  }
  const auto wanted =
      static_cast<std::size_t>(std::min<std::uint64_t>(capacity_ - kept.size(), unbuffered_));
  if (!stream_.read(buffer_.data() + kept.size(), static_cast<std::streamsize>(wanted))) {
    refuse("cannot be read to its end; it may have changed meanwhile");
  }
  unbuffered_ -= wanted;
  begin_ = 0;
  end_ = kept.size() + wanted;
  std::memset(buffer_.data() + end_, 0, kPadding + 1);
  return true;
}

std::string_view Input::lines() {
  read_more();
  while (true) {
    const std::string_view text = unread();
    if (text.find('\r') != std::string_view::npos) {  // a CR with no LF after it ends a line too
      char* bytes = &buffer_[begin_];
      for (std::size_t i = 0; i + 1 < text.size(); ++i) {
        const int lone =
            static_cast<int>(bytes[i] == '\r') * static_cast<int>(bytes[i + 1] != '\n');
        bytes[i] = static_cast<char>(bytes[i] - lone * ('\r' - '\n'));
      }
    }
    if (unbuffered_ == 0) {
      begin_ = end_;
      buffer_[end_] = '\n';
      return {text.data(), text.empty() ? 0 : text.size() + 1};
    }
    for (std::size_t last = text.rfind('\n'); last != std::string_view::npos && last != 0;
         last = text.rfind('\n', last - 1)) {
      const std::size_t mark = text.find_last_not_of(" \t\r", last - 1);
      if (mark == std::string_view::npos || text[mark] != '\\') {
        consume(last + 1);
        return text.substr(0, last + 1);
      }
    }
    read_more();
  }
}

}  // namespace headcore::detail
