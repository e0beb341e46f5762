// Atomic operations and fences, with the happens-before edges of C++20.
//
// An object's clock is that of the release sequence which its value belongs to.
// An operation that changes the clock changes the value under the same lock, so
// a load that sees the lock's sequence unchanged has a matching pair.
#include "abi/Hooks.h"
#include "detect/AtomicMemory.h"
#include "detect/CallAccess.h"
#include "detect/Observers.h"
#include "detect/SyncTable.h"

namespace racewindow {
namespace {

using abi::Order;
using Type = AtomicOperation::Type;

constexpr bool acquires(Order Is) {
  return Is != Order::Relaxed && Is != Order::Release;
}
constexpr bool releases(Order Is) { return Is >= Order::Release; }

RW_INLINE void check(Thread &T, const AtomicOperation &Op, AccessKind Kind) {
  if (!checkQuickly(Op.Site, Op.At, Op.Info.Size, Kind))
    checkSlowly(T, Op.Site, Op.At, Op.Info.Size, Kind, Origin::Atomic);
}

/// Learns from a clock that the thread knows but for one entry, and returns
/// false for any other. A relaxed read leaves it for a later acquire fence.
RW_INLINE bool readAtAGlance(Thread &T, SyncClock::Glance Seen, Order Is) {
  const SlotId From = Seen.Last.slot();
  if (T.Clock.coversQuickly(Seen.Last))
    return true;
  const Time Known =
      std::max(T.Clock[From], acquires(Is) ? 0 : T.Observed[From]);
  if (Known >= Seen.Last.time() || T.IgnoredSync)
    return true;
  if (Known < Seen.Unchanged)
    return false;
  const RuntimeScope Scope;
  if (acquires(Is))
    learn(T, Seen.Last);
  else
    T.Observed.set(From, Seen.Last.time());
  return true;
}

RW_INLINE void readFrom(Thread &T, const SyncClock &Clock, Order Is) {
  if (acquires(Is))
    Clock.acquire(T);
  else if (!readAtAGlance(T, Clock.glance(), Is))
    Clock.addTo(T.Observed);
}

/// Each of the objects that an access overlaps may be the one that it reads
/// from.
[[gnu::noinline]] void readFromOverlapping(Thread &T, Address At, size_t Size,
                                           Order Is) {
  const Address First = At & ~Address{LargestAtomic - 1};
  for (Address Each = First; Each < First + LargestAtomic; ++Each) {
    const SyncEntry Other = findEntryAt(Each);
    if (Other && Other.overlaps(At, Size)) {
      const Guard Hold(Other.object());
      readFrom(T, Other.object().Clock, Is);
    }
  }
}

/// The load, unless it takes the object's lock. Needs no RuntimeScope.
RW_INLINE bool loadQuickly(Thread &T, const AtomicOperation &Op,
                           __uint128_t &Found) {
  // An object exists before any value that it goes with is stored.
  Found = applyToMemory(Op);
  const SyncEntry Entry = findOverlapping(Op.At, Op.Info.Size);
  if (!Entry)
    return true;
  const SyncObject &Object = Entry.object();
  for (unsigned Round = 0; Entry.isExactly(Op.At, Op.Info.Size);
       backOff(Round++)) {
    const uint32_t Sequence = loadShared(Object.Sequence) & ~1U;
    Found = applyToMemory(Op);
    const SyncClock::Glance Seen = Object.Clock.glance();
    if (loadShared(Object.Sequence) == Sequence) [[likely]]
      return readAtAGlance(T, Seen, Op.Info.OnSuccess);
  }
  return false;
}

__uint128_t load(Thread &T, const AtomicOperation &Op) {
  __uint128_t Found = applyToMemory(Op);
  if (const SyncEntry Entry = findOverlapping(Op.At, Op.Info.Size)) {
    {
      const Guard Hold(Entry.object());
      Found = applyToMemory(Op);
      readFrom(T, Entry.object().Clock, Op.Info.OnSuccess);
    }
    if (!Entry.isExactly(Op.At, Op.Info.Size)) [[unlikely]]
      readFromOverlapping(T, Op.At, Op.Info.Size, Op.Info.OnSuccess);
  }
  check(T, Op, AccessKind::AtomicRead);
  return Found;
}

/// A store starts a release sequence, and an update continues one.
RW_INLINE void writeTo(Thread &T, SyncEntry Entry, const AtomicOperation &Op) {
  SyncClock &Clock = Entry.object().Clock;
  const bool Starts = Op.Is == Type::Store && Op.Info.Size >= Entry.size();
  if (releases(Op.Info.OnSuccess)) {
    if (Starts)
      Clock.releaseAlone(T);
    else
      Clock.release(T);
  } else if (!T.IgnoredSync) {
    if (Starts)
      Clock.clear();
    Clock.add(T.Fenced);
  }
}

RW_INLINE __uint128_t modify(Thread &T, const AtomicOperation &Op) {
  const bool HasClock = releases(Op.Info.OnSuccess) || !T.Fenced.empty();
  // Other cores may have the variable, its granule and its object, so ask for
  // all at once.
  asm volatile("prefetchw %0" : : "m"(*pointerTo<char>(Op.At)));
  if (const Granule *Granules = granulesBehind(*__racewindow_state, Op.At))
    __builtin_prefetch(&Granules[Op.At % PageSize / GranuleSize]);
  SyncEntry Entry = findOverlapping(Op.At, Op.Info.Size);
  if (Entry ? !Entry.isExactly(Op.At, Op.Info.Size) : HasClock) [[unlikely]]
    Entry = entryAt(Op.At, Op.Info.Size);
  const bool Reads = Op.Is != Type::Store;

  __uint128_t Found = 0;
  const auto Succeeded = [&] {
    return Op.Is != Type::CompareExchange || Found == Op.Expected;
  };
  const auto ReadOrder = [&] {
    return Succeeded() ? Op.Info.OnSuccess : Op.Info.OnFailure;
  };
  if (!Entry) {
    Found = applyToMemory(Op);
    // The first release may have come just before the operation.
    if (Reads && findOverlapping(Op.At, Op.Info.Size)) [[unlikely]]
      readFromOverlapping(T, Op.At, Op.Info.Size, ReadOrder());
    check(T, Op,
          Succeeded() ? AccessKind::AtomicWrite : AccessKind::AtomicRead);
    return Found;
  }

  if (Reads && Entry.overlapsOthers()) [[unlikely]]
    readFromOverlapping(T, Op.At, Op.Info.Size, Op.Info.OnSuccess);
  const Guard Hold(Entry.object());
  Found = applyToMemory(Op);
  if (Reads)
    readFrom(T, Entry.object().Clock, ReadOrder());
  // After the acquire, which may order it, and before the release, after which
  // another thread may free the object.
  if (Succeeded()) {
    check(T, Op, AccessKind::AtomicWrite);
    writeTo(T, Entry, Op);
  } else {
    check(T, Op, AccessKind::AtomicRead);
  }
  return Found;
}

void fence(Thread &T, Order Is) {
  if (Is == Order::SequentiallyConsistent)
    fullFence();
  if (T.IgnoredSync)
    return;
  if (acquires(Is) && !T.Observed.empty()) {
    learn(T, T.Observed);
    T.Observed.clear();
  }
  if (releases(Is)) {
    T.Fenced.assign(T.Clock);
    tick(T);
  }
}

[[gnu::noinline]] __uint128_t runSlowly(const AtomicOperation &Op) {
  return IsObserved && !isPassingThrough() ? runObservedAtomic(Op)
                                           : performAtomic(Op);
}

RW_INLINE __uint128_t runAny(const AtomicOperation &Op) {
  // The slow paths get copies, so that the original can stay in registers.
  if (isPassingThrough() || !canCheckQuickly(Op.Site, Op.At, Op.Info.Size))
      [[unlikely]]
    return runSlowly(AtomicOperation(Op));
  if (Op.Is != Type::Load) {
    const RuntimeScope Scope;
    return modify(Scope.thread(), Op);
  }
  __uint128_t Found = 0;
  if (!loadQuickly(*ThisHost.Current, Op, Found))
    return performAtomic(AtomicOperation(Op));
  logAndCheck(Op.Site, Op.At, Op.Info.Size, AccessKind::AtomicRead);
  return Found;
}

RW_INLINE AtomicOperation describe(Type Is, Pc Site, void *At, uint32_t Info,
                                   __uint128_t Value = 0,
                                   __uint128_t Expected = 0) {
  return {Is,    std::bit_cast<abi::AtomicInfo>(Info),
          Site,  addressOf(At),
          Value, Expected};
}

template <Type Is>
[[gnu::noinline]] uint64_t runNarrow(void *At, uint32_t Info, uint64_t Value,
                                     uint64_t Expected, Pc Site) {
  AtomicOperation Op = describe(Is, Site, At, Info, Value, Expected);
  // Words get code of their own.
  if (Is != Type::Load || Op.Info.Size != sizeof(uint64_t))
    return runAny(Op);
  Op.Info.Size = sizeof(uint64_t);
  return runAny(Op);
}

[[gnu::noinline]] uint64_t readFromNewObject(void *At, uint32_t Info,
                                             uint64_t Found) {
  const auto [Size, OnSuccess, OnFailure, How] =
      std::bit_cast<abi::AtomicInfo>(Info);
  const RuntimeScope Scope;
  readFromOverlapping(Scope.thread(), addressOf(At), Size, OnSuccess);
  return Found;
}

/// Behind an open gate, an operation that neither finds a clock nor leaves one
/// needs only its place in the log.
template <Type Is>
RW_INLINE uint64_t run(Pc Site, void *At, uint32_t Info, uint64_t Value = 0,
                       uint64_t Expected = 0) {
  const AtomicOperation Op = describe(Is, Site, At, Info, Value, Expected);
  FastState &State = *__racewindow_state;
  constexpr bool Writes = Is != Type::Load;
  const auto HasObjects = [&] {
    const Mask Blocks =
        loadShared(findRegion(Op.At)->Syncs[Region::indexOf(Op.At)].Blocks);
    return (Blocks >> (Op.At / BlockSize % BlocksPerPage)) & 1;
  };
  if ((Writes && releases(Op.Info.OnSuccess)) || Op.At < PageSize ||
      touchGate(State, Op.At, Writes) != openKey(Op.At) || !isHotCall(Site) ||
      isPassingThrough() || Op.Info.Size > sizeof(uint64_t) ||
      (Writes && !ThisHost.Current->Fenced.empty()) || HasObjects())
    return runNarrow<Is>(At, Info, Value, Expected, Site);
  appendAccess(State, Site, Op.At, Op.Info.Size,
               Writes ? AccessKind::AtomicWrite : AccessKind::AtomicRead);
  const uint64_t Found = applyToMemory(Op);
  // The first release may have come just before the operation.
  if (Is != Type::Store && HasObjects()) [[unlikely]]
    return readFromNewObject(At, Info, Found);
  return Found;
}

} // namespace

__uint128_t performAtomic(const AtomicOperation &Operation) {
  if (isPassingThrough()) {
    if (Operation.Is != Type::Fence)
      return applyToMemory(Operation);
    fullFence();
    return 0;
  }
  const RuntimeScope Scope;
  if (Operation.Is == Type::Load)
    return load(Scope.thread(), Operation);
  if (Operation.Is != Type::Fence)
    return modify(Scope.thread(), Operation);
  fence(Scope.thread(), Operation.Info.OnSuccess);
  return 0;
}

} // namespace racewindow

using namespace racewindow;

uint64_t __racewindow_atomic_load(void *Address, uint32_t Info) {
  return run<Type::Load>(RW_CALLER_PC(), Address, Info);
}

void __racewindow_atomic_store(void *Address, uint32_t Info, uint64_t Value) {
  run<Type::Store>(RW_CALLER_PC(), Address, Info, Value);
}

uint64_t __racewindow_atomic_update(void *Address, uint32_t Info,
                                    uint64_t Value) {
  return run<Type::Update>(RW_CALLER_PC(), Address, Info, Value);
}

// Whether it writes is not known in time for the log.
uint64_t __racewindow_atomic_compare_exchange(void *Address, uint32_t Info,
                                              uint64_t Expected,
                                              uint64_t Value) {
  return runNarrow<Type::CompareExchange>(Address, Info, Value, Expected,
                                          RW_CALLER_PC());
}

__uint128_t __racewindow_wide_load(void *Address, uint32_t Info) {
  return runSlowly(describe(Type::Load, RW_CALLER_PC(), Address, Info));
}

void __racewindow_wide_store(void *Address, uint32_t Info, __uint128_t Value) {
  runSlowly(describe(Type::Store, RW_CALLER_PC(), Address, Info, Value));
}

__uint128_t __racewindow_wide_update(void *Address, uint32_t Info,
                                     __uint128_t Value) {
  return runSlowly(
      describe(Type::Update, RW_CALLER_PC(), Address, Info, Value));
}

__uint128_t __racewindow_wide_compare_exchange(void *Address, uint32_t Info,
                                               __uint128_t Expected,
                                               __uint128_t Value) {
  return runSlowly(describe(Type::CompareExchange, RW_CALLER_PC(), Address,
                            Info, Value, Expected));
}

void __racewindow_fence(uint32_t Info) {
  if (IsObserved || isPassingThrough()) [[unlikely]] {
    runSlowly(describe(Type::Fence, RW_CALLER_PC(), nullptr, Info));
    return;
  }
  const RuntimeScope Scope;
  fence(Scope.thread(), std::bit_cast<abi::AtomicInfo>(Info).OnSuccess);
}

// The instruction runs between the two calls, so the release comes early and
// the acquire late: both err towards more order.
void __racewindow_before_locked_asm(void *Address, size_t Size) {
  if (isPassingThrough())
    return;
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  acquire(T, addressOf(Address));
  checkAccess(T, RW_CALLER_PC(), addressOf(Address), Size,
              AccessKind::AtomicWrite);
  release(T, addressOf(Address));
}

void __racewindow_after_locked_asm(void *Address, size_t /*Size*/) {
  if (isPassingThrough())
    return;
  const RuntimeScope Scope;
  acquire(Scope.thread(), addressOf(Address));
}
