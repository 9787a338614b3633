// A vector for millions of plain values. It grows with realloc, which moves large blocks by remapping their pages, so
// growth neither copies them nor needs room for two.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <new>
#include <type_traits>
#include <utility>

namespace t2s {

template <class Value>
class PlainArray {
  static_assert(std::is_trivially_copyable_v<Value>);

 public:
  PlainArray(std::size_t size, Value value) {
    reserve(size);
    size_ = size;
    std::fill_n(values_, size_, value);
  }
  PlainArray(const PlainArray& other) {
    reserve(other.size_);
    size_ = other.size_;
    std::copy_n(other.values_, size_, values_);
  }
  PlainArray(PlainArray&& other) noexcept { swap(other); }
  PlainArray& operator=(PlainArray other) noexcept {
    swap(other);
    return *this;
  }
  ~PlainArray() { std::free(values_); }

  [[nodiscard]] std::size_t size() const { return size_; }
  Value& operator[](std::size_t index) { return values_[checked(index)]; }
  const Value& operator[](std::size_t index) const { return values_[checked(index)]; }

  void push_back(Value value) {
    *room_for(1) = value;
    ++size_;
  }
  // For a hot loop: write up to `count` values there, and then say where they end.
  Value* room_for(std::size_t count) {
    if (count > capacity_ - size_) reserve(size_ + size_ / 2 + count + 16);
    return values_ + size_;
  }
  void end_at(const Value* end) { size_ = static_cast<std::size_t>(end - values_); }

  [[gnu::noinline]] void reserve(std::size_t capacity) {
    if (capacity <= capacity_) return;
    void* const moved = std::realloc(values_, capacity * sizeof(Value));
    if (moved == nullptr) throw std::bad_alloc();
    values_ = static_cast<Value*>(moved);
    capacity_ = capacity;
  }

 private:
  // The index is checked in the builds in which std::vector checks its own.
  [[nodiscard]] std::size_t checked(std::size_t index) const {
#ifdef _GLIBCXX_ASSERTIONS
    if (index >= size_) std::abort();
#endif
    return index;
  }
  void swap(PlainArray& other) noexcept {
    std::swap(values_, other.values_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  Value* values_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace t2s
