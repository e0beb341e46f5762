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

[[gnu::noinline]] void checkAnyhow(Thread &T, Pc Site, Address At, size_t Size,
                                   AccessKind Kind) {
  if (!checkQuickly(Site, At, Size, Kind))
    checkSlowly(T, Site, At, Size, Kind, Origin::Atomic);
}

/// Logs a hot and aligned access if a filter passes it at the first try.
RW_INLINE bool passesAtomically(const Thread &T, Pc Site, Address At,
                                size_t Size, AccessKind Kind) {
  FastState &State = *__racewindow_state;
  if (touchGate(State, At, isWrite(Kind)) != openKey(At)) {
    Granule *Granules = granulesBehind(State, At);
    const unsigned First = At % GranuleSize;
    if (!Granules || isSampled(State) ||
        !Granules[At % PageSize / GranuleSize].admitWhole(
            T, Kind, QuartersOf[First][First + Size - 1]))
      return false;
  }
  appendAccess(State, Site, At, Size, Kind);
  return true;
}

template <bool IsHot>
RW_INLINE void check(Thread &T, const AtomicOperation &Op, AccessKind Kind) {
  if (!IsHot || !passesAtomically(T, Op.Site, Op.At, Op.Info.Size, Kind))
    checkAnyhow(T, Op.Site, Op.At, Op.Info.Size, Kind);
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
  // A signal handler may have learned more by now.
  const RuntimeScope Scope;
  if (!acquires(Is))
    T.Observed.set(From, std::max(T.Observed[From], Seen.Last.time()));
  else if (!T.Clock.coversQuickly(Seen.Last))
    learn(T, Seen.Last);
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
  check<false>(T, Op, AccessKind::AtomicRead);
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

template <bool IsHot>
RW_INLINE __uint128_t modify(Thread &T, const AtomicOperation &Op) {
  const bool HasClock = releases(Op.Info.OnSuccess) || !T.Fenced.empty();
  // Other cores may have the variable, its granule and its object, so ask for
  // all at once.
  prefetchForWrite(pointerTo<void>(Op.At));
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
    if (Succeeded())
      check<IsHot>(T, Op, AccessKind::AtomicWrite);
    else
      check<IsHot>(T, Op, AccessKind::AtomicRead);
    return Found;
  }

  if (Reads)
    __builtin_prefetch(&Entry.object() + 1);
  if (Reads && Entry.overlapsOthers()) [[unlikely]]
    readFromOverlapping(T, Op.At, Op.Info.Size, Op.Info.OnSuccess);
  const Guard Hold(Entry.object());
  Found = applyToMemory(Op);
  if (Reads)
    readFrom(T, Entry.object().Clock, ReadOrder());
  // After the acquire, which may order it, and before the release, after which
  // another thread may free the object.
  if (Succeeded()) {
    check<IsHot>(T, Op, AccessKind::AtomicWrite);
    writeTo(T, Entry, Op);
  } else {
    check<IsHot>(T, Op, AccessKind::AtomicRead);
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

RW_INLINE AtomicOperation describe(Type Is, Pc Site, void *At, uint32_t Info,
                                   __uint128_t Value = 0,
                                   __uint128_t Expected = 0) {
  return {Is,    std::bit_cast<abi::AtomicInfo>(Info),
          Site,  addressOf(At),
          Value, Expected};
}

// Hot operations get code for their type and size. They hand over to each other
// by tail calls with the hook's own arguments, which so stay in registers.

template <Type Is>
[[gnu::noinline]] uint64_t runCold(void *At, uint32_t Info, Pc Site,
                                   uint64_t Value = 0, uint64_t Expected = 0) {
  return runSlowly(describe(Is, Site, At, Info, Value, Expected));
}

RW_INLINE bool isHot(Pc Site, void *At, size_t Size) {
  return !isPassingThrough() && addressOf(At) % Size == 0 && isHotCall(Site) &&
         isLogging(*__racewindow_state);
}

[[gnu::noinline]] uint64_t finishLoad(void *At, size_t Size, Pc Site,
                                      uint64_t Found) {
  logAndCheck(Site, addressOf(At), Size, AccessKind::AtomicRead);
  return Found;
}

[[gnu::noinline]] uint64_t finishLoadWithNews(void *At, uint32_t Info, Pc Site,
                                              uint64_t Found,
                                              SyncClock::Glance Seen) {
  const auto Static = std::bit_cast<abi::AtomicInfo>(Info);
  if (!readAtAGlance(*ThisHost.Current, Seen, Static.OnSuccess))
    return runCold<Type::Load>(At, Info, Site);
  return finishLoad(At, Static.Size, Site, Found);
}

/// Takes no lock and needs no RuntimeScope.
template <typename Word>
RW_INLINE uint64_t loadHot(void *At, uint32_t Info, Pc Site) {
  const Address Start = addressOf(At);
  if (!isHot(Site, At, sizeof(Word))) [[unlikely]]
    return runCold<Type::Load>(At, Info, Site);
  // An object exists before any value that it goes with is stored.
  Word Found = loadShared(*static_cast<Word *>(At));
  SyncEntry Entry;
  if (!tryFindEntry(
          Start,
          [=](SyncEntry Each) {
            return Each.isExactly(Start, sizeof(Word)) ||
                   Each.overlaps(Start, sizeof(Word));
          },
          Entry)) [[unlikely]]
    return runCold<Type::Load>(At, Info, Site);
  const Thread &T = *ThisHost.Current;
  if (Entry) {
    const SyncObject &Object = Entry.object();
    const uint32_t Sequence = loadShared(Object.Sequence) & ~1U;
    Found = loadShared(*static_cast<Word *>(At));
    const SyncClock::Glance Seen = Object.Clock.glance();
    if (loadShared(Object.Sequence) != Sequence ||
        !Entry.isExactly(Start, sizeof(Word))) [[unlikely]]
      return runCold<Type::Load>(At, Info, Site);
    if (!T.Clock.coversQuickly(Seen.Last))
      return finishLoadWithNews(At, Info, Site, Found, Seen);
  }
  if (!passesAtomically(T, Site, Start, sizeof(Word), AccessKind::AtomicRead))
      [[unlikely]]
    return finishLoad(At, sizeof(Word), Site, Found);
  return Found;
}

template <Type Is, typename Word>
[[gnu::noinline]] uint64_t modifyHot(void *At, uint32_t Info, Pc Site,
                                     uint64_t Value, uint64_t Expected) {
  if (!isHot(Site, At, sizeof(Word))) [[unlikely]]
    return runCold<Is>(At, Info, Site, Value, Expected);
  AtomicOperation Op = describe(Is, Site, At, Info, Value, Expected);
  Op.Info.Size = sizeof(Word);
  const RuntimeScope Scope;
  return modify<true>(Scope.thread(), Op);
}

[[gnu::noinline]] uint64_t readFromNewObject(void *At, uint32_t Info,
                                             uint64_t Found) {
  const auto Static = std::bit_cast<abi::AtomicInfo>(Info);
  const RuntimeScope Scope;
  readFromOverlapping(Scope.thread(), addressOf(At), Static.Size,
                      Static.OnSuccess);
  return Found;
}

/// A store or update that neither finds a clock nor leaves one needs no more
/// than a plain access does.
template <Type Is, typename Word>
RW_INLINE uint64_t modifyRelaxed(void *At, uint32_t Info, Pc Site,
                                 uint64_t Value) {
  const Address Start = addressOf(At);
  const AtomicOperation Op = describe(Is, Site, At, Info, Value);
  if (releases(Op.Info.OnSuccess) || !isHot(Site, At, sizeof(Word)) ||
      !ThisHost.Current->Fenced.empty() || mayHaveEntry(Start) ||
      !passesAtomically(*ThisHost.Current, Site, Start, sizeof(Word),
                        AccessKind::AtomicWrite))
    return modifyHot<Is, Word>(At, Info, Site, Value, 0);
  const Word Found = applyAs<Word>(Op);
  // The first release may have come just before the operation.
  if (Is == Type::Update && mayHaveEntry(Start)) [[unlikely]]
    return readFromNewObject(At, Info, Found);
  return Found;
}

template <Type Is>
RW_INLINE uint64_t run(Pc Site, void *At, uint32_t Info, uint64_t Value = 0,
                       uint64_t Expected = 0) {
  const auto RunAs = [&]<typename Word>(Word) __attribute__((always_inline)) {
    if constexpr (Is == Type::Load)
      return loadHot<Word>(At, Info, Site);
    else if constexpr (Is != Type::CompareExchange)
      return modifyRelaxed<Is, Word>(At, Info, Site, Value);
    else
      return modifyHot<Is, Word>(At, Info, Site, Value, Expected);
  };
  const uint8_t Size = std::bit_cast<abi::AtomicInfo>(Info).Size;
  if (Size == sizeof(uint64_t)) [[likely]]
    return RunAs(uint64_t{});
  if (Size == sizeof(uint32_t))
    return RunAs(uint32_t{});
  return Size == 1 ? RunAs(uint8_t{}) : RunAs(uint16_t{});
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
    return modify<false>(Scope.thread(), Operation);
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

uint64_t __racewindow_atomic_compare_exchange(void *Address, uint32_t Info,
                                              uint64_t Expected,
                                              uint64_t Value) {
  return run<Type::CompareExchange>(RW_CALLER_PC(), Address, Info, Value,
                                    Expected);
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
  // An update that changes nothing shows the instruction to the scheduler.
  if (IsObserved && std::has_single_bit(Size) && Size <= sizeof(__uint128_t))
    runObservedAtomic({AtomicOperation::Type::Update,
                       {static_cast<uint8_t>(Size), abi::Order::Relaxed,
                        abi::Order::Relaxed, abi::Update::Or},
                       RW_CALLER_PC(),
                       addressOf(Address),
                       0,
                       0});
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
