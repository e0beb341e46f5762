// A slab is two pages of equal blocks. All that is known of the blocks lies
// outside it, where no stray write of the program reaches.
#ifndef RACEWINDOW_INTERCEPT_MEMORY_SLAB_H
#define RACEWINDOW_INTERCEPT_MEMORY_SLAB_H

#include "detect/Page.h"
#include "detect/Thread.h"

namespace racewindow {

constexpr size_t MaxSmallSize = 1024;
constexpr size_t SlabSize = 2 * PageSize;

/// The index of a block in its slab, or one of the two values below.
using BlockIndex = uint16_t;
constexpr BlockIndex NoBlock = 1022;
constexpr BlockIndex LiveBlock = 1023;

/// Outlives the block, so that a use after free can name it.
struct SmallRecord {
  static constexpr ThreadNumber OwnerLimit = (1U << 21) - 1;

  uint64_t Next : 10; ///< In a list of free blocks, unless it is LiveBlock.
  uint64_t Size : 11;
  uint64_t Stack : ChainIdBits;
  uint64_t Owner : 21; ///< OwnerLimit for that thread and all later ones.

  RW_INLINE static SmallRecord live(size_t Size, StackId Stack,
                                    const Thread &T) {
    return {LiveBlock, Size, Stack, std::min(T.Info.Number, OwnerLimit)};
  }
  StackId stack() const { return Stack; }
  ThreadNumber owner() const {
    return Owner == OwnerLimit ? UnknownThread : Owner;
  }
};
static_assert(sizeof(SmallRecord) == 8);

struct Chunk;
struct Heap;

/// A slab is current, partly free, full or empty; see Heap.cpp. The lock of its
/// heap guards all that can change while it has a live block, except for Ready.
struct alignas(64) Slab {
  SmallRecord *Records; ///< Null until its first use.
  Heap *Home;
  Chunk *Parent;
  Slab *Previous;
  Slab *Next;
  Address Base;
  uint32_t Reciprocal; ///< Of BlockSize, times 2 to the 32, rounded up.
  uint16_t BlockSize;

  /// Free blocks that the heap's thread takes and returns without the lock.
  BlockIndex Ready;

  /// The other free blocks.
  BlockIndex Returned;
  uint16_t ReturnedCount;

  uint16_t Capacity;
  uint8_t Bin;
  bool IsCurrent;

  /// At least Capacity if \p At lies behind the last block.
  RW_INLINE BlockIndex indexOf(Address At) const {
    return ((At - Base) * Reciprocal) >> 32;
  }
  RW_INLINE Address blockAt(BlockIndex Index) const {
    return Base + (size_t{Index} * BlockSize);
  }

  /// Divides the slab into free blocks of \p Size bytes.
  void format(uint16_t Size);
};
static_assert(sizeof(Slab) == 64);

/// Slabs come from the real malloc in chunks and go back to it, so memory moves
/// between small and large blocks, and to the system, as it would without us.
struct Chunk {
  /// With a page for alignment, just too few for a mapping of their own.
  static constexpr unsigned SlabCount = 15;

  Slab Slabs[SlabCount];
  void *Memory;
  unsigned BusySlabs;
};

/// Null if there is no memory.
Chunk *createChunk(Heap &Home);
void destroyChunk(Thread &T, Chunk &Unused);

/// Keeps chunks from being destroyed, for one who looks at a slab without
/// having a live block in it.
[[gnu::visibility("hidden")]] extern SpinLock ChunkLock;

/// For each GiB that has had a slab, the slab of each page.
[[gnu::visibility("hidden")]] extern Slab **SlabTables[RegionCount];

/// Null if \p At is in no slab.
RW_INLINE Slab *findSlab(Address At) {
  Slab **Table = loadShared(SlabTables[(At >> Region::Shift) % RegionCount]);
  return Table ? loadShared(Table[Region::indexOf(At)]) : nullptr;
}

/// Called as a block goes back to the real malloc. If glibc is about to unmap
/// it, libc may map something of its own there, and nothing would tell us.
void forgetIfMapped(Thread &T, Address Start, size_t Size);

} // namespace racewindow

#endif
