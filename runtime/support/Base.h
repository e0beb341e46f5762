// The types and small helpers that every part of the runtime uses.
#ifndef RACEWINDOW_SUPPORT_BASE_H
#define RACEWINDOW_SUPPORT_BASE_H

#include <cstddef>
#include <cstdint>

#define RW_EXPORT extern "C" [[gnu::visibility("default")]]
#define RW_INLINE [[gnu::always_inline]] inline
#define RW_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define RW_CALLER_PC() ::racewindow::addressOf(__builtin_return_address(0))

namespace racewindow {

using Address = uintptr_t;

/// A return address: the instruction meant is the one that ends there.
using Pc = uintptr_t;

RW_INLINE Address addressOf(const volatile void *Pointer) {
  return reinterpret_cast<Address>(Pointer);
}

template <typename T> RW_INLINE T *pointerTo(Address At) {
  return reinterpret_cast<T *>(At); // NOLINT(performance-no-int-to-ptr)
}

constexpr size_t roundUp(size_t Size, size_t PowerOfTwo) {
  return (Size + PowerOfTwo - 1) & ~(PowerOfTwo - 1);
}

/// Spreads every input bit over the high half of the result.
constexpr uint64_t scatter(uint64_t Value) {
  return (Value ^ (Value >> 32)) * 0x9e3779b97f4a7c15U;
}

// For fields that are written under a lock, or by their owner alone, and that
// other threads read without one.
template <typename T> RW_INLINE T loadShared(const T &Field) {
  return __atomic_load_n(&Field, __ATOMIC_ACQUIRE);
}

template <typename T, typename U>
RW_INLINE void storeShared(T &Field, U Value) {
  __atomic_store_n(&Field, static_cast<T>(Value), __ATOMIC_RELEASE);
}

/// Keeps the compiler from moving memory accesses across this point.
RW_INLINE void compilerBarrier() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

RW_INLINE void prefetchForWrite(const void *At) {
  asm volatile("prefetchw %0" : : "m"(*static_cast<const char *>(At)));
}

/// Orders earlier stores before later loads; cheaper than mfence.
RW_INLINE void fullFence() {
  asm volatile("lock orl $0, -8(%%rsp)" : : : "memory", "cc");
}

} // namespace racewindow

#endif
