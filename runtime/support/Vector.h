#ifndef RACEWINDOW_SUPPORT_VECTOR_H
#define RACEWINDOW_SUPPORT_VECTOR_H

#include "support/Allocator.h"

#include <algorithm>
#include <span>

namespace racewindow {

/// A growable array in the runtime's own memory. All zero is empty. Elements
/// must tolerate being moved byte by byte.
template <typename T> class Vector {
public:
  constexpr Vector() = default;
  Vector(Vector &&Other) noexcept { swap(Other); }
  Vector &operator=(Vector &&Other) noexcept {
    swap(Other);
    return *this;
  }
  ~Vector() { reset(); }

  T *data() { return Items; }
  const T *data() const { return Items; }
  T *begin() { return Items; }
  T *end() { return Items + Count; }
  const T *begin() const { return Items; }
  const T *end() const { return Items + Count; }
  size_t size() const { return Count; }
  bool empty() const { return Count == 0; }
  T &operator[](size_t Index) { return Items[Index]; }
  const T &operator[](size_t Index) const { return Items[Index]; }
  T &back() { return Items[Count - 1]; }
  const T &back() const { return Items[Count - 1]; }

  RW_INLINE T &push(T Item) {
    if (Count == Capacity) [[unlikely]]
      reserve(Count + (Count / 2) + 1);
    return *new (Items + Count++) T(std::move(Item));
  }
  void append(std::span<const T> More) {
    for (const T &Item : More)
      push(Item);
  }
  void pop() { Items[--Count].~T(); }

  /// Fills the gap with the last element.
  void removeUnordered(size_t Index) {
    Items[Index] = std::move(back());
    pop();
  }
  template <typename Predicate> void removeIf(Predicate Matches) {
    truncate(std::remove_if(begin(), end(), Matches) - begin());
  }

  void truncate(size_t Size) {
    while (Count > Size)
      pop();
  }
  void resize(size_t Size) {
    truncate(Size);
    while (Count < Size)
      push(T{});
  }
  void clear() { truncate(0); }

  /// Clears and gives the memory back.
  void reset() {
    clear();
    deallocate(static_cast<void *>(std::exchange(Items, nullptr)), bytes());
    Capacity = 0;
  }

  [[gnu::noinline]] void reserve(size_t Size) {
    if (Size <= Capacity)
      return;
    void *Larger = allocate(Size * ItemSize);
    if (Count)
      __builtin_memcpy(Larger, static_cast<void *>(Items), Count * ItemSize);
    deallocate(static_cast<void *>(Items), bytes());
    Items = static_cast<T *>(Larger);
    Capacity = Size;
  }

  /// Gives a vector that has no memory some that could have come from allocate.
  void adopt(std::span<T> Memory) {
    Items = Memory.data();
    Capacity = Memory.size();
  }

  void swap(Vector &Other) noexcept {
    std::swap(Items, Other.Items);
    std::swap(Count, Other.Count);
    std::swap(Capacity, Other.Capacity);
  }

private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  static constexpr size_t ItemSize = sizeof(T);

  size_t bytes() const { return Capacity * ItemSize; }

  T *Items = nullptr;
  uint32_t Count = 0;
  uint32_t Capacity = 0;
};

/// A constant-initialized global that is never destroyed, since threads go on
/// calling the runtime during and after exit.
template <typename T> union Immortal {
  constexpr Immortal() : Value() {}
  ~Immortal() {} // NOLINT(modernize-use-equals-default): that would delete it.

  T &operator*() { return Value; }
  T *operator->() { return &Value; }

  T Value;
};

} // namespace racewindow

#endif
