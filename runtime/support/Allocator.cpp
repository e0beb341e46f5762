#include "support/Allocator.h"

#include "support/Apart.h"
#include "support/Fatal.h"
#include "support/SpinLock.h"
#include "support/Syscall.h"

#include <algorithm>
#include <bit>
#include <sys/mman.h>

namespace racewindow {
namespace {

// Sizes go up in steps of 16 to 256 bytes, then in four steps to each doubling.
constexpr size_t LinearLimit = 256;
constexpr unsigned LinearClasses = LinearLimit / 16;

constexpr unsigned classOf(size_t Size) {
  if (Size <= LinearLimit)
    return (std::max<size_t>(Size, 1) - 1) / 16;
  const unsigned Shift = std::bit_width(Size - 1) - 3;
  return LinearClasses + ((Shift - 6) * 4) + (((Size - 1) >> Shift) & 3);
}

constexpr size_t sizeOf(unsigned Class) {
  if (Class < LinearClasses)
    return (Class + 1) * size_t{16};
  Class -= LinearClasses;
  return size_t{5 + (Class % 4)} << (6 + (Class / 4));
}

constexpr unsigned ClassCount = classOf(MaxPooledSize) + 1;
static_assert(sizeOf(classOf(257)) == 320 && sizeOf(classOf(4096)) == 4096);

struct FreeList {
  void *Head;
  size_t Count;

  void push(void *Memory) {
    *static_cast<void **>(Memory) = Head;
    Head = Memory;
    ++Count;
  }
  void *pop() {
    --Count;
    return std::exchange(Head, *static_cast<void **>(Head));
  }
  void moveTo(FreeList &Other, size_t Most) {
    for (; Most && Count; --Most)
      Other.push(pop());
  }
};

Address NextApart;

SpinLock PoolLock;
FreeList Pool[ClassCount];
char *Fresh;
size_t FreshSize;

RW_THREAD_LOCAL FreeList Cache[ClassCount];

constexpr size_t batchOf(unsigned Class) {
  return std::max<size_t>(1, 2048 / sizeOf(Class));
}

[[gnu::noinline]] void refill(unsigned Class) {
  constexpr size_t ArenaSize = size_t{1} << 20;
  const Guard Hold(PoolLock);
  Pool[Class].moveTo(Cache[Class], batchOf(Class));
  if (Cache[Class].Count)
    return;
  const size_t Bytes = roundUp(batchOf(Class) * sizeOf(Class), 64);
  if (FreshSize < Bytes) {
    Fresh = static_cast<char *>(mapMemory(ArenaSize));
    FreshSize = ArenaSize;
  }
  for (size_t I = batchOf(Class); I--;)
    Cache[Class].push(Fresh + (I * sizeOf(Class)));
  Fresh += Bytes;
  FreshSize -= Bytes;
}

} // namespace

void *mapMemory(size_t Size) {
  const Address Hint = NextApart
                           ? __atomic_fetch_add(&NextApart, roundUp(Size, 4096),
                                                __ATOMIC_RELAXED)
                           : 0;
  const long Result =
      rawSyscall(SYS_mmap, Hint, Size, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Result < 0)
    fatal({"out of memory for the detector's own tables; raise the limit on "
           "address space (ulimit -v) or on mappings (vm.max_map_count)"});
  // Where huge pages are the default, each sparse table would cost 2 MiB.
  rawSyscall(SYS_madvise, Result, Size, MADV_NOHUGEPAGE);
  return pointerTo<void>(Result);
}

void mapMemoryApart() { NextApart = Address{1} << 45; }

void unmapMemory(void *Memory, size_t Size) {
  rawSyscall(SYS_munmap, Memory, Size);
}

void discardMemory(void *Memory, size_t Size) {
  rawSyscall(SYS_madvise, Memory, Size, MADV_DONTNEED);
}

void *allocate(size_t Size) {
  if (Size > MaxPooledSize) [[unlikely]]
    return mapMemory(Size);
  const unsigned Class = classOf(Size);
  if (!Cache[Class].Count) [[unlikely]]
    refill(Class);
  return Cache[Class].pop();
}

void deallocate(void *Memory, size_t Size) {
  if (!Memory)
    return;
  if (Size > MaxPooledSize) [[unlikely]] {
    unmapMemory(Memory, Size);
    return;
  }
  const unsigned Class = classOf(Size);
  Cache[Class].push(Memory);
  constexpr size_t CacheBytes = 16384;
  if (Cache[Class].Count * Size > CacheBytes) [[unlikely]] {
    const Guard Hold(PoolLock);
    Cache[Class].moveTo(Pool[Class], (Cache[Class].Count + 1) / 2);
  }
}

void flushAllocatorCache() {
  const Guard Hold(PoolLock);
  for (unsigned Class = 0; Class < ClassCount; ++Class)
    Cache[Class].moveTo(Pool[Class], SIZE_MAX);
}

} // namespace racewindow
