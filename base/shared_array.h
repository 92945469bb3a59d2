// An immutable array that its copies share.

#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <new>
#include <span>
#include <utility>
#include <vector>

namespace uptier {

// A handle is one pointer, and an array one allocation with 8 bytes of its own, which matters when
// there are millions. Threads may share an array freely.
template <typename T>
class SharedArray {
 public:
  using value_type = T;
  using const_iterator = const T*;

  SharedArray() = default;
  explicit SharedArray(std::span<const T> elements) {
    std::uninitialized_copy(elements.begin(), elements.end(), Allocate(elements.size()));
  }
  // Makes each element in turn from what `make()` returns.
  template <std::invocable Make>
  SharedArray(size_t size, Make make) {
    T* const elements = Allocate(size);
    for (size_t i = 0; i < size; ++i) new (elements + i) T(make());
  }
  // NOLINTNEXTLINE(google-explicit-constructor): it takes a vector's place.
  SharedArray(const std::vector<T>& elements) : SharedArray(std::span(elements)) {}
  SharedArray(std::initializer_list<T> elements) : SharedArray(std::span<const T>(elements)) {}

  SharedArray(const SharedArray& other) : header_(other.header_) {
    if (header_ != nullptr) header_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  SharedArray(SharedArray&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  SharedArray& operator=(SharedArray other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~SharedArray() {
    if (header_ != nullptr) Release(header_);
  }

  bool empty() const { return header_ == nullptr; }
  size_t size() const { return empty() ? 0 : header_->size; }
  const T* begin() const { return empty() ? nullptr : reinterpret_cast<const T*>(header_ + 1); }
  const T* end() const { return begin() + size(); }
  const T& front() const { return *begin(); }
  const T& operator[](size_t index) const { return begin()[index]; }

  std::vector<T> ToVector() const { return {begin(), end()}; }

  // Copies of one array are found equal without reading it.
  bool operator==(const SharedArray& other) const {
    return header_ == other.header_ || std::equal(begin(), end(), other.begin(), other.end());
  }

 private:
  struct alignas(8) Header {
    std::atomic<uint32_t> owners;
    uint32_t size;
  };

  // Returns room for `size` elements, which the caller must construct.
  T* Allocate(size_t size) {
    if (size == 0) return nullptr;
    void* const memory = ::operator new(sizeof(Header) + size * sizeof(T));
    header_ = new (memory) Header{1, static_cast<uint32_t>(size)};
    return reinterpret_cast<T*>(header_ + 1);
  }

  // Not inlined, since GCC 12 then takes the release of two copies for a use after free.
  [[gnu::noinline]] static void Release(Header* header) {
    static_assert(alignof(T) <= alignof(Header));
    if (header->owners.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
    std::destroy_n(reinterpret_cast<T*>(header + 1), header->size);
    ::operator delete(header);
  }

  Header* header_ = nullptr;  // The elements follow it. Null if there are none.
};

}  // namespace uptier
