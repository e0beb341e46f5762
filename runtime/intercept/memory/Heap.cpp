// Each thread has a heap, with a bin for each size class and kind of sharing. A
// bin allocates from its current slab until that is full. The slab comes back
// once enough of it is free, whoever freed it, and serves any bin once all is.
#include "intercept/memory/Heap.h"

#include "detect/Access.h"
#include "detect/Gates.h"
#include "detect/Granule.h"
#include "detect/Heat.h"
#include "intercept/Modules.h"
#include "intercept/SymbolLookup.h"

namespace racewindow {
namespace {

/// Each is the largest that fits into a slab that many times.
constexpr uint16_t ClassSizes[] = {
    16,  32,  48,  64,  80,  96,  112, 128, 144, 160, 176, 192, 208,
    224, 240, 256, 272, 288, 304, 320, 336, 352, 368, 384, 400, 416,
    448, 480, 512, 544, 576, 624, 672, 736, 816, 896, 1024};
constexpr unsigned ClassCount = std::size(ClassSizes);

constexpr auto ClassOfGranules = [] {
  std::array<uint8_t, (MaxSmallSize / GranuleSize) + 1> Table = {};
  for (size_t I = 1; I < Table.size(); ++I)
    Table[I] = Table[I - 1] + (I * GranuleSize > ClassSizes[Table[I - 1]]);
  return Table;
}();

RW_INLINE unsigned classOf(size_t Size) {
  return ClassOfGranules[(Size + GranuleSize - 1) / GranuleSize];
}

/// What became of the earlier blocks from one stack. It only ever rises.
enum class Sharing : uint8_t {
  Unknown, ///< None was freed yet; they may live for good.
  Private, ///< Their own thread freed them.
  Shared,  ///< Another thread used or freed one.
};
constexpr unsigned BinCount = 3 * ClassCount;

/// By the low bits of the stack's id. Only speed depends on it.
uint8_t SharingByStack[1U << 16];

RW_INLINE uint8_t &sharingOf(StackId Stack) {
  return SharingByStack[static_cast<uint16_t>(Stack)];
}

class SlabList {
public:
  Slab *front() const { return Head; }

  void push(Slab &New) {
    New.Previous = nullptr;
    New.Next = std::exchange(Head, &New);
    if (New.Next)
      New.Next->Previous = &New;
  }
  void remove(const Slab &Old) {
    (Old.Previous ? Old.Previous->Next : Head) = Old.Next;
    if (Old.Next)
      Old.Next->Previous = Old.Previous;
  }

private:
  Slab *Head = nullptr;
};

} // namespace

struct Heap {
  Slab *Current[BinCount] = {};
  Heap *NextIdle = nullptr;

  /// Guards the rest.
  alignas(64) SpinLock Lock;
  size_t EmptyCount = 0;
  SlabList Empty;
  SlabList PartlyFree[BinCount];
};

namespace {

/// A heap gives a chunk back only while it has more empty slabs than this.
constexpr size_t SpareSlabs = size_t{2} * Chunk::SlabCount;

/// Each bin in use costs a page or two. So once there are this many heaps, they
/// keep no spare chunks, and a new one takes that many allocations.
constexpr unsigned CheapHeaps = 16;
constexpr unsigned AllocationsForHeap = 256;

RW_THREAD_LOCAL Heap *OwnHeap;
RW_THREAD_LOCAL unsigned HeaplessAllocations;

SpinLock IdleLock;
Heap *IdleHeaps;
unsigned HeapCount;

bool AreSlabsStopped;

/// Blocks on their way back, linked through their first words.
Address LateBlocks;

/// Another allocator has functions of its own that take its blocks.
bool isRealMallocGlibcs() {
  return moduleAt(findNextSymbol("gnu_get_libc_version"))
      .contains(findNextSymbol("malloc"));
}

[[gnu::cold]] bool findHeap() {
  if (!loadShared(HeapCount) && !isRealMallocGlibcs()) {
    stopUsingSlabs();
    return false;
  }
  const Guard Hold(IdleLock);
  if (IdleHeaps) {
    OwnHeap = std::exchange(IdleHeaps, IdleHeaps->NextIdle);
  } else if (HeapCount < CheapHeaps ||
             ++HeaplessAllocations > AllocationsForHeap) {
    OwnHeap = create<Heap>();
    storeShared(HeapCount, HeapCount + 1);
  }
  return OwnHeap;
}

/// Whether a slab that is not current has enough room to be in PartlyFree.
RW_INLINE bool isWorthUsing(const Slab &Candidate) {
  return Candidate.ReturnedCount > Candidate.Capacity / 8;
}

/// Returns the slab's chunk if that is to be destroyed.
Chunk *addEmptySlab(Heap &Home, Slab &Emptied) {
  Home.Empty.push(Emptied);
  ++Home.EmptyCount;
  if (--Emptied.Parent->BusySlabs ||
      (Home.EmptyCount <= SpareSlabs && loadShared(HeapCount) <= CheapHeaps))
    return nullptr;
  for (const Slab &Each : Emptied.Parent->Slabs)
    Home.Empty.remove(Each);
  Home.EmptyCount -= Chunk::SlabCount;
  return Emptied.Parent;
}

/// Under the lock, adds a block to a slab's Returned, and files the slab anew.
RW_INLINE Chunk *addReturned(Slab &To, BlockIndex Index) {
  const bool WasListed = isWorthUsing(To);
  To.Records[Index].Next = std::exchange(To.Returned, Index);
  ++To.ReturnedCount;
  if (To.IsCurrent)
    return nullptr;
  SlabList &Listed = To.Home->PartlyFree[To.Bin];
  if (!WasListed && isWorthUsing(To))
    Listed.push(To);
  if (To.ReturnedCount < To.Capacity) [[likely]]
    return nullptr;
  Listed.remove(To);
  return addEmptySlab(*To.Home, To);
}

[[gnu::noinline]] void returnUnderLock(Thread &T, Slab &To, BlockIndex Index) {
  Chunk *Unused = nullptr;
  {
    const Guard Hold(To.Home->Lock);
    Unused = addReturned(To, Index);
  }
  if (Unused) [[unlikely]]
    destroyChunk(T, *Unused);
}

void returnLateBlocks(Thread &T) {
  if (!loadShared(LateBlocks)) [[likely]]
    return;
  for (Address At = __atomic_exchange_n(&LateBlocks, 0, __ATOMIC_ACQUIRE);
       At;) {
    Slab &To = *findSlab(At);
    const BlockIndex Index = To.indexOf(At);
    At = *pointerTo<Address>(At);
    returnUnderLock(T, To, Index);
  }
}

bool addChunk(Heap &Own) {
  Chunk *New = createChunk(Own);
  if (!New)
    return false;
  const Guard Hold(Own.Lock);
  for (unsigned I = Chunk::SlabCount; I--;)
    Own.Empty.push(New->Slabs[I]);
  Own.EmptyCount += Chunk::SlabCount;
  return true;
}

/// Under the lock, the slab that is to be current next, or null.
Slab *chooseSlab(Heap &Own, unsigned Bin) {
  if (Slab *Old = Own.Current[Bin]) {
    if (Old->ReturnedCount)
      return Old;
    storeShared(Old->IsCurrent, false);
  }
  if (Slab *Used = Own.PartlyFree[Bin].front()) {
    Own.PartlyFree[Bin].remove(*Used);
    return Used;
  }
  Slab *Fresh = Own.Empty.front();
  if (Fresh) {
    Own.Empty.remove(*Fresh);
    --Own.EmptyCount;
    ++Fresh->Parent->BusySlabs;
    Fresh->format(ClassSizes[Bin % ClassCount]);
    Fresh->Bin = Bin;
  }
  return Fresh;
}

Slab *advanceBin(Heap &Own, unsigned Bin) {
  const Guard Hold(Own.Lock);
  Slab *Next = Own.Current[Bin] = chooseSlab(Own, Bin);
  if (Next) {
    storeShared(Next->IsCurrent, true);
    Next->Ready = std::exchange(Next->Returned, NoBlock);
    Next->ReturnedCount = 0;
  }
  return Next;
}

/// A current slab with a ready block, or null.
[[gnu::noinline]] Slab *refill(Thread &T, unsigned Bin) {
  if (!OwnHeap && !findHeap())
    return nullptr;
  returnLateBlocks(T);
  Slab *Next = advanceBin(*OwnHeap, Bin);
  while (!Next && addChunk(*OwnHeap))
    Next = advanceBin(*OwnHeap, Bin);
  return Next;
}

/// As far as the granules of its first page tell.
RW_INLINE bool isUsedByOthers(const Thread &T, Address At, size_t Size) {
  const Granule *All = granulesBehind(*__racewindow_state, At);
  if (!All) [[likely]]
    return false;
  const Extent Bytes =
      Extent::of(At, std::min(Size, PageSize - (At % PageSize)));
  return std::any_of(All + (Bytes.Begin / GranuleSize),
                     All + (roundUp(Bytes.End, GranuleSize) / GranuleSize),
                     [&](const Granule &Each) {
                       return !Each.isSuspended() && Each.latestUseByOthers(T);
                     });
}

} // namespace

Address takeSmallBlock(Thread &T, SmallRecord Record, size_t Alignment) {
  // Without gates there is nothing to gain, and the search for false sharing
  // or for a reused address needs the program's usual layout.
  if (loadShared(AreSlabsStopped) || !mayTurnHot()) [[unlikely]]
    return 0;
  unsigned Class = classOf(Record.Size);
  if (Alignment > GranuleSize) [[unlikely]]
    while (ClassSizes[Class] & (Alignment - 1))
      ++Class;
  const unsigned Bin =
      (loadShared(sharingOf(Record.Stack)) * ClassCount) + Class;
  Slab *From = OwnHeap ? OwnHeap->Current[Bin] : nullptr;
  if (!From || From->Ready == NoBlock) [[unlikely]] {
    From = refill(T, Bin);
    if (!From)
      return 0;
  }
  const BlockIndex Index = From->Ready;
  From->Ready = From->Records[Index].Next;
  From->Records[Index] = Record;
  return From->blockAt(Index);
}

bool fitsExactly(const Slab &In, size_t Size) {
  return Size <= In.BlockSize && ClassSizes[classOf(Size)] == In.BlockSize;
}

void noteSharing(const Thread &T, const Slab &In, BlockIndex Index) {
  const SmallRecord Record = In.Records[Index];
  uint8_t &Known = sharingOf(Record.Stack);
  const auto Before = static_cast<Sharing>(loadShared(Known));
  if (Before == Sharing::Shared)
    return;
  if (In.Home != OwnHeap || isUsedByOthers(T, In.blockAt(Index), Record.Size))
    storeShared(Known, Sharing::Shared);
  else if (Before == Sharing::Unknown)
    storeShared(Known, Sharing::Private);
}

void returnSmallBlock(Thread &T, Slab &To, BlockIndex Index) {
  if (To.Home == OwnHeap && loadShared(To.IsCurrent))
    To.Records[Index].Next = std::exchange(To.Ready, Index);
  else
    returnUnderLock(T, To, Index);
}

void returnSmallBlockLater(Slab &To, BlockIndex Index) {
  To.Records[Index].Next = NoBlock;
  const Address At = To.blockAt(Index);
  Address &Link = *pointerTo<Address>(At);
  Address Head = loadShared(LateBlocks);
  do
    Link = Head;
  while (!__atomic_compare_exchange_n(&LateBlocks, &Head, At, true,
                                      __ATOMIC_RELEASE, __ATOMIC_RELAXED));
}

BlockRecord findSmallBlock(Address At) {
  const Guard HoldChunks(ChunkLock);
  const Slab *In = findSlab(At);
  if (!In)
    return {};
  const Guard HoldHeap(In->Home->Lock);
  const BlockIndex Index = In->indexOf(At);
  if (Index >= In->Capacity)
    return {};
  const SmallRecord Record = In->Records[Index];
  return {In->blockAt(Index), Record.Size, Record.stack(), Record.owner()};
}

void leaveHeap() {
  Heap *Own = std::exchange(OwnHeap, nullptr);
  if (!Own)
    return;
  const Guard Hold(IdleLock);
  Own->NextIdle = std::exchange(IdleHeaps, Own);
}

bool usesSlabs() {
  return loadShared(HeapCount) && !loadShared(AreSlabsStopped);
}

void stopUsingSlabs() { storeShared(AreSlabsStopped, true); }

} // namespace racewindow
