// The runtime's own memory. Nothing here fails: without memory the process
// stops with a message. Not reentrant, so a signal handler must not interrupt
// it.
#ifndef RACEWINDOW_SUPPORT_ALLOCATOR_H
#define RACEWINDOW_SUPPORT_ALLOCATOR_H

#include "support/Base.h"

#include <new>
#include <utility>

namespace racewindow {

/// Zeroed address space that costs memory only where it is touched.
void *mapMemory(size_t Size);
void unmapMemory(void *Memory, size_t Size);

/// Gives whole pages back to the system; they read as zero afterwards.
void discardMemory(void *Memory, size_t Size);

/// Uninitialized and aligned to 16 bytes, or to 64 if \p Size is a multiple
/// of 64.
void *allocate(size_t Size);

/// \p Size is what was asked for. Memory of up to MaxPooledSize bytes stays
/// mapped and keeps all but its first word until it is reused for that size.
void deallocate(void *Memory, size_t Size);
constexpr size_t MaxPooledSize = 32768;

/// Hands the calling thread's spare memory to the others, before it ends.
void flushAllocatorCache();

template <typename T, typename... Arguments> T *create(Arguments &&...Values) {
  return new (allocate(sizeof(T))) T{std::forward<Arguments>(Values)...};
}

template <typename T> void destroy(T *Object) {
  Object->~T();
  deallocate(Object, sizeof(T));
}

} // namespace racewindow

#endif
