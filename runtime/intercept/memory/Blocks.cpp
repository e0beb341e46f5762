#include "intercept/memory/Blocks.h"

#include "detect/Stack.h"
#include "intercept/Call.h"
#include "schedule/Accesses.h"
#include "schedule/Scheduler.h"
#include "support/HashMap.h"
#include "support/SpinLock.h"
#include "support/Syscall.h"

#include <cerrno>

namespace racewindow {

RW_DECLARE_REAL(void, free, void *);
RW_DECLARE_REAL(size_t, malloc_usable_size, void *);

namespace {

struct BlockRecord {
  size_t Size = 0;
  StackId Stack = EmptyChain;
  ThreadNumber Owner = UnknownThread;
};

/// A small block's record in one word. The check depends on the word's address,
/// which tells a trailer from the program's data and from a copy of another.
class Trailer {
public:
  RW_INLINE Trailer(Address At, BlockRecord Record) {
    const uint64_t Owner = std::min(Record.Owner, OwnerMask);
    Bits = Record.Size | (uint64_t{Record.Stack} << StackShift) |
           (Owner << OwnerShift);
    Bits |= check(At) << CheckShift;
  }

  RW_INLINE bool isLive(Address At) const {
    return Bits >> CheckShift == check(At);
  }
  bool isFreed(Address At) const {
    return Bits >> CheckShift == (check(At) ^ 1);
  }
  RW_INLINE void markFreed() { Bits ^= uint64_t{1} << CheckShift; }

  RW_INLINE size_t size() const { return Bits % LargeBlockSize; }
  RW_INLINE Address start(Address At) const { return At - roundUp(size(), 8); }

  BlockRecord record() const {
    const ThreadNumber Owner = (Bits >> OwnerShift) & OwnerMask;
    const StackId Stack = (Bits >> StackShift) % (1U << ChainIdBits);
    return {size(), Stack, Owner == OwnerMask ? UnknownThread : Owner};
  }

private:
  static constexpr unsigned StackShift = 10;
  static constexpr unsigned OwnerShift = StackShift + ChainIdBits;
  static constexpr unsigned CheckShift = 44;
  static constexpr ThreadNumber OwnerMask =
      (1U << (CheckShift - OwnerShift)) - 1;
  static_assert(LargeBlockSize == 1U << StackShift);

  RW_INLINE uint64_t check(Address At) const {
    return scatter((Bits << (64 - CheckShift)) ^ At) >> CheckShift;
  }

  uint64_t Bits;
};

struct alignas(64) Shard {
  SpinLock Lock;
  HashMap<BlockRecord> Records;
};

constexpr unsigned ShardBits = 6;
constinit Immortal<std::array<Shard, 1U << ShardBits>> LargeBlocks;

Shard &shardOf(Address Start) {
  return (*LargeBlocks)[scatter(Start) >> (64 - ShardBits)];
}

[[gnu::noinline]] void addLargeBlock(Address Start, BlockRecord Record) {
  Shard &Home = shardOf(Start);
  const Guard Hold(Home.Lock);
  Home.Records[Start] = Record;
}

[[gnu::noinline]] void removeLargeBlock(Address Start) {
  Shard &Home = shardOf(Start);
  const Guard Hold(Home.Lock);
  Home.Records.erase(Start);
}

/// 0 if the block has no record in the table.
[[gnu::noinline]] size_t findLargeSize(Address Start) {
  Shard &Home = shardOf(Start);
  const Guard Hold(Home.Lock);
  const BlockRecord *Record = Home.Records.find(Start);
  return Record ? Record->Size : 0;
}

/// Searches back from the block's end. Without a trailer, as after the program
/// wrote past the end, all \p Usable bytes count.
RW_INLINE size_t findSmallSize(Address Start, size_t Usable) {
  Address At = Start + std::min(Usable & ~size_t{7}, LargeBlockSize + 8);
  while (At != Start) {
    At -= 8;
    const Trailer Candidate = *pointerTo<Trailer>(At);
    if (Candidate.start(At) == Start && Candidate.isLive(At))
      return Candidate.size();
  }
  return Usable;
}

struct Extent {
  size_t Size;
  size_t Usable;
};

RW_INLINE Extent measure(void *Block) {
  const size_t Usable = RW_REAL(malloc_usable_size)(Block);
  if (Usable >= LargeBlockSize) [[unlikely]]
    if (const size_t Size = findLargeSize(addressOf(Block)))
      return {std::min(Size, Usable), Usable};
  return {findSmallSize(addressOf(Block), Usable), Usable};
}

RW_INLINE void dropRecord(Address Start, Extent Block) {
  if (Block.Size >= LargeBlockSize) [[unlikely]]
    removeLargeBlock(Start);
  else if (Block.Size < Block.Usable)
    pointerTo<Trailer>(Start + roundUp(Block.Size, 8))->markFreed();
}

RW_INLINE void addTrailer(Address Start, BlockRecord Record) {
  const Address At = Start + roundUp(Record.Size, 8);
  *pointerTo<Trailer>(At) = Trailer(At, Record);
}

/// Whether glibc gave the block a mapping of its own, which it will unmap.
RW_INLINE bool hasOwnMapping(Address Start) {
  constexpr size_t IsMappedFlag = 2;
  return Start % abi::PageSize == 16 &&
         (pointerTo<size_t>(Start)[-1] & IsMappedFlag);
}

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
  // libc may map something of its own here next, and nothing would tell us.
  if (hasOwnMapping(Start)) [[unlikely]]
    forgetMemory(T, Start, Size);
}

/// The kernel reads the mask before it finds that -1 is no valid command.
bool isReadable(Address At) {
  return rawSyscall(SYS_rt_sigprocmask, -1, At, 0, 8) != -EFAULT;
}

bool describe(Address At, Address Start, BlockRecord Record, Location &Found) {
  if (At - Start >= Record.Size)
    return false;
  Found = {
      Location::Type::Heap, Start, Record.Size, {Record.Owner}, Record.Stack};
  return true;
}

bool locateLargeBlock(Address At, Location &Found) {
  bool IsFound = false;
  for (Shard &Each : *LargeBlocks) {
    const Guard Hold(Each.Lock);
    Each.Records.forEach([&](Address Start, BlockRecord Record) {
      IsFound |= describe(At, Start, Record, Found);
    });
  }
  return IsFound;
}

/// A freed block's trailer may linger inside a live block, so the nearest one
/// counts only if no live block is found.
bool locateSmallBlock(Address Inside, Location &Found) {
  bool FoundFreed = false;
  const Address First = roundUp(Inside + 1, 8);
  for (Address At = First; At <= First + LargeBlockSize; At += 8) {
    if ((At == First || At % abi::PageSize == 0) && !isReadable(At))
      break;
    const Trailer Candidate = *pointerTo<Trailer>(At);
    const BlockRecord Record = Candidate.record();
    if (Candidate.isLive(At) &&
        describe(Inside, Candidate.start(At), Record, Found))
      return true;
    if (Candidate.isFreed(At) && !FoundFreed)
      FoundFreed = describe(Inside, Candidate.start(At), Record, Found);
  }
  return FoundFreed;
}

} // namespace

void *beginBlock(Pc Caller, void *Block, size_t Size) {
  const Address Start = addressOf(Block);
  if (!Block || isPassingThrough()) [[unlikely]] {
    if (Block && Size < LargeBlockSize)
      addTrailer(Start, {Size});
    return Block;
  }
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  const Pc Site = responsibleFor(Caller);
  const BlockRecord Record{Size, currentStack(Site ? Site : Caller),
                           T.Info.Number};
  if (Size < LargeBlockSize) [[likely]]
    addTrailer(Start, Record);
  else
    addLargeBlock(Start, Record);
  beginLife(T, Site, Start, Size);
  return Block;
}

size_t endBlock(Pc Caller, void *Block) {
  if (isPassingThrough()) [[unlikely]]
    return RW_REAL(malloc_usable_size)(Block);
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  const Address Start = addressOf(Block);
  const auto [Size, Usable] = measure(Block);
  endLife(T, Caller, Start, Size);
  dropRecord(Start, {Size, Usable});
  return Size;
}

[[gnu::flatten]] void freeBlock(Pc Caller, void *Block) {
  if (!Block)
    return;
  endBlock(Caller, Block);
  RW_REAL(free)(Block);
}

void reviveBlock(Pc Caller, void *Block, size_t Size) {
  // A block that had lost its trailer has no room for one at that size.
  const bool HasRoom = paddedSize(Size) <= RW_REAL(malloc_usable_size)(Block);
  beginBlock(Caller, Block, HasRoom ? Size : Size - 8);
}

void beginBareBlock(Pc Caller, void *Block) {
  if (!Block)
    return;
  const RuntimeScope Scope;
  beginLife(Scope.thread(), responsibleFor(Caller), addressOf(Block),
            RW_REAL(malloc_usable_size)(Block));
}

void endBareBlock(Pc Caller, void *Block) {
  if (!Block)
    return;
  const RuntimeScope Scope;
  endLife(Scope.thread(), Caller, addressOf(Block),
          RW_REAL(malloc_usable_size)(Block));
}

size_t blockSize(void *Block) {
  if (isPassingThrough())
    return findSmallSize(addressOf(Block), RW_REAL(malloc_usable_size)(Block));
  const RuntimeScope Scope;
  return measure(Block).Size;
}

bool locateHeap(Address At, Location &Found) {
  if (moduleAt(At).End)
    return false;
  return locateLargeBlock(At, Found) || locateSmallBlock(At, Found);
}

} // namespace racewindow
