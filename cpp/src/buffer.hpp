// Large arrays without the costs that dominate short calls: zero filling and small page faults.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace headcore::detail {

/// Asks for huge pages behind a large allocation, as numpy does. A refusal is harmless.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kPage = 4096;
  if (bytes < (std::size_t{4} << 20U)) return;
  if (std::align(kPage, kPage, data, bytes) != nullptr) madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

/// An array of fixed size whose elements start out unset.
template <class T>
class Buffer {
 public:
  Buffer() = default;

  // Aligned by hand: aligned operator new bypasses the allocator's caches, and small calls notice.
  explicit Buffer(std::size_t size) : bytes_(new std::byte[size * sizeof(T) + alignof(T)]) {
    void* start = bytes_.get();
    std::size_t room = size * sizeof(T) + alignof(T);
    data_ = static_cast<T*>(std::align(alignof(T), size * sizeof(T), start, room));
    prefer_huge_pages(data_, room);
    std::uninitialized_default_construct_n(data_, size);
  }

  [[nodiscard]] T* data() const { return data_; }
  T& operator[](std::size_t i) const { return data_[i]; }

 private:
  std::unique_ptr<std::byte[]> bytes_;
  T* data_ = nullptr;
};

/// A Buffer for the length of one call, which is on the stack if it has N elements or fewer.
template <class T, std::size_t N>
class Scratch {
 public:
  explicit Scratch(std::size_t size) : large_(size > N ? Buffer<T>(size) : Buffer<T>()) {}

  [[nodiscard]] T* data() const { return large_.data() != nullptr ? large_.data() : small_; }

 private:
  mutable T small_[N];
  Buffer<T> large_;
};

}  // namespace headcore::detail
