#include "intercept/memory/Blocks.h"

#include "detect/Stack.h"
#include "intercept/Call.h"
#include "intercept/memory/Heap.h"
#include "report/Report.h"
#include "schedule/Accesses.h"
#include "schedule/Scheduler.h"
#include "schedule/state/State.h"
#include "support/Fatal.h"

#include <cstdlib>
#include <unistd.h>

namespace racewindow {

RW_DECLARE_REAL(void *, malloc, size_t);
RW_DECLARE_REAL(void *, calloc, size_t, size_t);
RW_DECLARE_REAL(void *, memset, void *, int, size_t);
RW_DECLARE_REAL(void *, memalign, size_t, size_t);
RW_DECLARE_REAL(void *, realloc, void *, size_t);
RW_DECLARE_REAL(void, free, void *);
RW_DECLARE_REAL(size_t, malloc_usable_size, void *);
RW_DECLARE_REAL(void *, memmove, void *, const void *, size_t);

namespace {

RW_INLINE void beginLife(Thread &T, Pc Site, Address Start, size_t Size) {
  if (Site) [[likely]]
    noteAllocation(T, Site, Start, Size);
  else
    forgetMemory(T, Start, Size);
}

RW_INLINE void endLife(Thread &T, Pc Caller, Address Start, size_t Size) {
  if (ThisTask) [[unlikely]]
    noteMemoryGone(Start, Size);
  const Pc Site = responsibleFor(Caller);
  // A library's free races with nothing before it, but a later access is still
  // a use after free.
  if (!Site) [[unlikely]]
    forgetMemory(T, Start, Size);
  noteFree(T, Site ? Site : Caller, Start, Size);
}

/// Returns the size of the block, which is about to be freed.
[[gnu::noinline]] size_t endRealBlock(Pc Caller, void *Block) {
  if (isPassingThrough())
    return RW_REAL(malloc_usable_size)(Block);
  const RuntimeScope Scope;
  const size_t Size = endRealRecord(Scope.thread(), addressOf(Block),
                                    RW_REAL(malloc_usable_size)(Block));
  endLife(Scope.thread(), Caller, addressOf(Block), Size);
  forgetIfMapped(Scope.thread(), addressOf(Block), Size);
  return Size;
}

void *reallocateRealBlock(Pc Caller, void *Old, size_t Size) {
  // The old block ends first: once it is freed, another thread may be given it.
  const size_t OldSize = endRealBlock(Caller, Old);
  void *New = RW_REAL(realloc)(Old, Size);
  if (!New && Size)
    beginBlock(Caller, Old, OldSize);
  if (New && isScheduled())
    noteMemoryCopied(addressOf(New), std::min(OldSize, Size));
  return beginBlock(Caller, New, Size);
}

RW_INLINE bool startsBlock(const Slab &In, BlockIndex Index, Address At) {
  return Index < In.Capacity && In.blockAt(Index) == At;
}

RW_INLINE bool isLive(const Slab &In, BlockIndex Index, Address At) {
  return startsBlock(In, Index, At) && In.Records[Index].Next == LiveBlock;
}

/// Frees nothing. A second free is a use after free like any other, if the
/// detector can still tell. For the rest the program aborts, as with glibc.
[[gnu::cold]] void rejectFree(Pc Caller, const Slab &In, Address At) {
  const BlockIndex Index = In.indexOf(At);
  const bool IsSecond = startsBlock(In, Index, At);
  if (IsSecond && !isPassingThrough()) {
    const RuntimeScope Scope;
    endLife(Scope.thread(), Caller, At, In.Records[Index].Size);
    if (findingCount())
      return;
  }
  writeAll(STDERR_FILENO, IsSecond ? "RaceWindow: free(): double free\n"
                                   : "RaceWindow: free(): invalid pointer\n");
  abort();
}

/// The first few blocks that a stack allocates tend to be long-lived and hot,
/// like a context for each worker. On pages of their own they share no gate.
[[gnu::noinline]] void *allocateOnOwnPages(Pc Caller, size_t Size) {
  constexpr size_t Largest = 65536;
  constexpr unsigned Few = 8;
  static uint8_t Counts[256];
  if (Size <= MaxSmallSize || Size > Largest || !usesSlabs() ||
      isPassingThrough())
    return nullptr;
  {
    const RuntimeScope Scope;
    uint8_t &Count = Counts[scatter(currentStack(Caller)) >> 56];
    if (loadShared(Count) >= Few)
      return nullptr;
    storeShared(Count, loadShared(Count) + 1);
  }
  return RW_REAL(memalign)(abi::PageSize, roundUp(Size, abi::PageSize));
}

/// Ends a live block and starts another in its place, if that is just right.
bool resizeInPlace(Pc Caller, Slab &In, BlockIndex Index, size_t Size) {
  if (isPassingThrough() || isScheduled() || !fitsExactly(In, Size))
    return false;
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  const Pc Site = responsibleFor(Caller);
  endLife(T, Caller, In.blockAt(Index), In.Records[Index].Size);
  In.Records[Index] =
      SmallRecord::live(Size, currentStack(Site ? Site : Caller), T);
  beginLife(T, Site, In.blockAt(Index), Size);
  return true;
}

} // namespace

void *allocateSmallBlock(Pc Caller, size_t Size, size_t Alignment) {
  if (Size > MaxSmallSize || Alignment > MaxSmallSize ||
      !std::has_single_bit(Alignment) || isPassingThrough()) [[unlikely]]
    return nullptr;
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  const Pc Site = responsibleFor(Caller);
  const Address Start = takeSmallBlock(
      T, SmallRecord::live(Size, currentStack(Site ? Site : Caller), T),
      Alignment);
  if (Start) [[likely]]
    beginLife(T, Site, Start, Size);
  return pointerTo<void>(Start);
}

[[gnu::noinline]] void *beginBlock(Pc Caller, void *Block, size_t Size) {
  if (!Block || isPassingThrough())
    return Block;
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  const Address Start = addressOf(Block);
  const Pc Site = responsibleFor(Caller);
  addRealRecord(
      {Start, Size, currentStack(Site ? Site : Caller), T.Info.Number});
  beginLife(T, Site, Start, Size);
  return Block;
}

[[gnu::flatten]] void *allocateBlock(Pc Caller, size_t Size) {
  if (void *Small = allocateSmallBlock(Caller, Size, BasicAlignment)) [[likely]]
    return Small;
  void *Block = allocateOnOwnPages(Caller, Size);
  return beginBlock(Caller, Block ? Block : RW_REAL(malloc)(Size), Size);
}

void *allocateZeroedBlock(Pc Caller, size_t Size) {
  if (void *Small = allocateSmallBlock(Caller, Size, BasicAlignment))
    return RW_REAL(memset)(Small, 0, Size);
  void *Block = allocateOnOwnPages(Caller, Size);
  return beginBlock(
      Caller,
      Block ? RW_REAL(memset)(Block, 0, Size) : RW_REAL(calloc)(1, Size), Size);
}

void *allocateAlignedBlock(Pc Caller, size_t Size, size_t Alignment) {
  if (void *Small = allocateSmallBlock(Caller, Size, Alignment))
    return Small;
  return beginBlock(Caller, RW_REAL(memalign)(Alignment, Size), Size);
}

void *reallocateBlock(Pc Caller, void *Old, size_t Size) {
  if (!Old)
    return allocateBlock(Caller, Size);
  const Address At = addressOf(Old);
  Slab *In = findSlab(At);
  if (!In)
    return reallocateRealBlock(Caller, Old, Size);
  const BlockIndex Index = In->indexOf(At);
  if (!Size || !isLive(*In, Index, At)) [[unlikely]] {
    freeBlock(Caller, Old);
    return Size ? allocateBlock(Caller, Size) : nullptr;
  }
  if (resizeInPlace(Caller, *In, Index, Size))
    return Old;
  void *New = allocateBlock(Caller, Size);
  if (New) {
    const size_t Kept = std::min<size_t>(Size, In->Records[Index].Size);
    RW_REAL(memmove)(New, Old, Kept);
    if (isScheduled())
      noteMemoryCopied(addressOf(New), Kept);
    freeBlock(Caller, Old);
  }
  return New;
}

void freeBlock(Pc Caller, void *Block) {
  const Address At = addressOf(Block);
  Slab *In = findSlab(At);
  if (!In) [[unlikely]] {
    if (Block) {
      endRealBlock(Caller, Block);
      RW_REAL(free)(Block);
    }
    return;
  }
  const BlockIndex Index = In->indexOf(At);
  if (!isLive(*In, Index, At)) [[unlikely]]
    return rejectFree(Caller, *In, At);
  if (isPassingThrough()) [[unlikely]]
    return returnSmallBlockLater(*In, Index);
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  noteSharing(T, *In, Index);
  endLife(T, Caller, At, In->Records[Index].Size);
  returnSmallBlock(T, *In, Index);
}

bool isSmallBlock(const void *Block) { return findSlab(addressOf(Block)); }

void beginBareBlock(Pc Caller, void *Block) {
  if (!Block)
    return;
  const RuntimeScope Scope;
  beginLife(Scope.thread(), responsibleFor(Caller), addressOf(Block),
            RW_REAL(malloc_usable_size)(Block));
}

void endBareBlock(Pc Caller, void *Block) {
  if (Block)
    endRealBlock(Caller, Block);
}

size_t blockSize(void *Block) {
  const Address At = addressOf(Block);
  if (const Slab *In = findSlab(At)) {
    const BlockIndex Index = In->indexOf(At);
    return isLive(*In, Index, At) ? In->Records[Index].Size : 0;
  }
  if (isPassingThrough())
    return RW_REAL(malloc_usable_size)(Block);
  const RuntimeScope Scope;
  return recordedSize(At, RW_REAL(malloc_usable_size)(Block));
}

bool locateHeap(Address At, Location &Found) {
  const BlockRecord Record = isSmallBlock(pointerTo<void>(At))
                                 ? findSmallBlock(At)
                                 : findRealBlock(At);
  // A module may have been loaded where a block once was.
  if (!Record.contains(At) || moduleAt(At).End)
    return false;
  Found = {Location::Type::Heap,
           Record.Start,
           Record.Size,
           {Record.Owner},
           Record.Stack};
  return true;
}

} // namespace racewindow
