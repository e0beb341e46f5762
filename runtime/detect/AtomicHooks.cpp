// The hooks for atomic operations, and their paths for hot code.
#include "abi/Hooks.h"
#include "detect/Atomics.h"
#include "detect/Observers.h"

using namespace racewindow;
using namespace racewindow::atomics;
using abi::AtomicSite;

namespace {

using Level = AtomicMemo::Level;

[[gnu::noinline]] __uint128_t runSlowly(const AtomicOperation &Op) {
  return IsObserved && !isPassingThrough() ? runObservedAtomic(Op)
                                           : performAtomic(Op);
}

RW_INLINE AtomicOperation describe(Type Is, Pc Caller, void *At,
                                   const void *Site, __uint128_t Value = 0,
                                   __uint128_t Expected = 0) {
  return {Is,     static_cast<const AtomicSite *>(Site)->Info,
          Caller, addressOf(At),
          Value,  Expected};
}

/// Only for a hot site.
RW_INLINE Pc callerOf(const AtomicSite &Site) {
  return SiteAccess::of(Site.Member).Site;
}

// Hot operations get code for their type and size. They hand over to each other
// by tail calls with the hook's own arguments, which so stay in registers.

template <Type Is>
[[gnu::noinline]] uint64_t runCold(void *At, AtomicSite &Site, uint64_t Value,
                                   uint64_t Expected, Pc Caller) {
  if (!isHot(Site.Header) && isHotCall(Caller) && !isPassingThrough()) {
    const RuntimeScope Scope;
    storeShared(Site.Member.PcOffset,
                Caller - addressOf(&Site.Member.PcOffset));
    turnHot(Site.Header);
  }
  return runSlowly(describe(Is, Caller, At, &Site, Value, Expected));
}

[[gnu::noinline]] uint64_t checkSlowlyAndReturn(Address At, AtomicSite &Site,
                                                uint64_t Found) {
  const SiteAccess Access = SiteAccess::of(Site.Member);
  filterAndCheck(Access.Site, At, Access.Size, Access.Kind);
  return Found;
}

/// Logs an aligned access. Returns whether a filter passes it at the first try.
RW_INLINE bool logAndPass(FastState &State, Address At, const AtomicSite &Site,
                          size_t Size, AccessKind Kind) {
  append(State, logWord(At, 0) + loadShared(Site.Header.Word));
  abi::Gate &Gate = gateAt(State, At);
  if (touchGate(Gate, State.Time, isWrite(Kind)) == openKey(At))
    return true;
  const unsigned First = At % GranuleSize;
  return mayAskGranules(State, Gate, At) &&
         granuleAt(granulesOf(Gate), At)
             .admitNarrow(ownerOf(State), Kind, First, First + Size - 1);
}

template <typename Word>
RW_INLINE uint64_t checkAndReturn(FastState &State, void *At, AtomicSite &Site,
                                  AccessKind Kind, Word Found) {
  if (logAndPass(State, addressOf(At), Site, sizeof(Word), Kind) ||
      isPassingThrough()) [[likely]]
    return Found;
  return checkSlowlyAndReturn(addressOf(At), Site, Found);
}

template <typename Word> RW_INLINE Word valueAt(void *At) {
  return loadShared(*static_cast<Word *>(At));
}

/// Whether the paths that fill in memos may run.
RW_INLINE bool isOrdinary(const Thread &T, void *At, size_t Size) {
  return addressOf(At) % Size == 0 && !isPassingThrough() && !T.IgnoredSync;
}

/// Locking would take the object's memory away from the cores that write to it,
/// so that is the last resort. \p Sequence is one that the thread has taken in.
template <typename Word>
RW_INLINE Word loadAndLearn(Thread &T, SyncObject &Object, void *At,
                            const AtomicSite &Site, uint64_t &Sequence) {
  constexpr unsigned Tries = 16;
  const Order Is = Site.Info.OnSuccess;
  const RuntimeScope Scope;
  for (unsigned Round = 0; Round < Tries; backOff(Round++)) {
    Sequence = loadShared(Object.Sequence) & ~uint64_t{1};
    const Word Found = valueAt<Word>(At);
    const SyncClock::Glance Seen = Object.Clock.glance();
    if (loadShared(Object.Sequence) != Sequence)
      continue;
    if (readAtAGlance(T, Seen, Is))
      return Found;
    SyncClock &Copy = T.Home->Copied;
    if (!Copy.copyIfWithin(Object.Clock, SyncStorage::around(Object).Times))
      break;
    compilerBarrier();
    if (loadShared(Object.Sequence) != Sequence)
      continue;
    readFrom(T, Copy, Is);
    return Found;
  }
  AtomicOperation Op = describe(Type::Load, 0, At, &Site);
  Op.Info.Size = sizeof(Word);
  return loadUnderLock(T, Object, Op);
}

template <typename Word>
[[gnu::noinline]] uint64_t loadFromObject(void *At, AtomicSite &Site) {
  FastState &State = *__racewindow_state;
  Thread &T = ownerOf(State);
  const Address Start = addressOf(At);
  const SyncLinks &Links = syncLinksOf(Start);
  // An object exists before any value that it goes with is stored.
  Word Found = valueAt<Word>(At);
  const SyncLook Look(Links);
  const SyncEntry Entry = Look.findOverlapping(Start, sizeof(Word));
  AtomicMemo Memo = {AtomicMemo::keyOf(Start, sizeof(Word)), &Links.Version,
                     Look.version(), Level::Bare};
  if (!Look.isValid() || (Entry && !Entry.isExactly(Start, sizeof(Word))))
      [[unlikely]]
    return runCold<Type::Load>(At, Site, 0, 0, callerOf(Site));
  if (Entry) {
    __builtin_prefetch(SyncStorage::around(Entry.object()).Times);
    Memo.Watched = &Entry.object().Sequence;
    Found = loadAndLearn<Word>(T, Entry.object(), At, Site, Memo.Seen);
    noteClash(T, Entry.object());
    Memo.Has =
        acquires(Site.Info.OnSuccess) ? Level::Acquired : Level::Observed;
    if (!Look.isValid()) [[unlikely]]
      return runCold<Type::Load>(At, Site, 0, 0, callerOf(Site));
  }
  T.Memos.keep(Start, Memo);
  return checkAndReturn(State, At, Site, AccessKind::AtomicRead, Found);
}

template <typename Word>
[[gnu::noinline]] uint64_t loadWithoutMemo(void *At, AtomicSite &Site) {
  FastState &State = *__racewindow_state;
  Thread &T = ownerOf(State);
  const Address Start = addressOf(At);
  const SyncLinks &Links = syncLinksOf(Start);
  if (!isOrdinary(T, At, sizeof(Word))) [[unlikely]]
    return runCold<Type::Load>(At, Site, 0, 0, callerOf(Site));
  const Word Found = valueAt<Word>(At);
  const Epoch Latest = Links.Latest.loadShared();
  if (!T.covers(Latest))
    return loadFromObject<Word>(At, Site);
  T.Memos.keep(Start, {AtomicMemo::keyOf(Start, sizeof(Word)),
                       &Links.Latest.bits(), Latest.bits(), Level::Acquired});
  return checkAndReturn(State, At, Site, AccessKind::AtomicRead, Found);
}

/// Takes no lock and needs no RuntimeScope.
template <typename Word>
RW_INLINE uint64_t loadHot(FastState &State, void *At, AtomicSite &Site) {
  const Word Found = valueAt<Word>(At);
  if (!ownerOf(State)
           .Memos.at(addressOf(At))
           .holds(addressOf(At), sizeof(Word), Level(Site.Info.OnSuccess)))
    return loadWithoutMemo<Word>(At, Site);
  return checkAndReturn(State, At, Site, AccessKind::AtomicRead, Found);
}

template <Type Is, typename Word>
RW_INLINE AtomicOperation describeHot(void *At, AtomicSite &Site,
                                      uint64_t Value, uint64_t Expected) {
  AtomicOperation Op = describe(Is, callerOf(Site), At, &Site, Value, Expected);
  Op.Info.Size = sizeof(Word);
  return Op;
}

template <Type Is, typename Word>
[[gnu::noinline]] uint64_t modifyWithClock(void *At, AtomicSite &Site,
                                           uint64_t Value, uint64_t Expected) {
  FastState &State = *__racewindow_state;
  Thread &T = ownerOf(State);
  if (!isOrdinary(T, At, sizeof(Word))) [[unlikely]]
    return runCold<Is>(At, Site, Value, Expected, callerOf(Site));
  T.Home->Rivals.giveWayIfDue();
  const RuntimeScope Scope;
  return modify(T, describeHot<Is, Word>(At, Site, Value, Expected), [&] {
    if (!logAndPass(State, addressOf(At), Site, sizeof(Word),
                    AccessKind::AtomicWrite)) [[unlikely]]
      checkSlowlyAndReturn(addressOf(At), Site, 0);
  });
}

template <Type Is, typename Word>
[[gnu::noinline]] uint64_t finishUnlocked(void *At, AtomicSite &Site,
                                          uint64_t Found, uint64_t Expected,
                                          bool IsStale) {
  if (isPassingThrough())
    return Found;
  const AtomicOperation Op = describeHot<Is, Word>(At, Site, 0, Expected);
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  if (IsStale)
    readFromAnyRelease(T, Op.At, sizeof(Word), readOrder(Op, Found));
  checkOutcome(T, Op, Found, [&] { check(T, Op, AccessKind::AtomicWrite); });
  return Found;
}

/// An operation that neither learns from a clock nor changes one needs no more
/// than a plain access does.
template <Type Is, typename Word>
RW_INLINE uint64_t modifyUnlocked(FastState &State, void *At, AtomicSite &Site,
                                  uint64_t Value, uint64_t Expected,
                                  const AtomicMemo &Memo) {
  const AtomicOperation Op = describeHot<Is, Word>(At, Site, Value, Expected);
  const Word Found = applyAs<Word>(Op);
  const bool IsStale = Is != Type::Store && !Memo.isCurrent();
  if (IsStale || !hasSucceeded(Op, Found))
    return finishUnlocked<Is, Word>(At, Site, Found, Expected, IsStale);
  return checkAndReturn(State, At, Site, AccessKind::AtomicWrite, Found);
}

template <Type Is, typename Word>
[[gnu::noinline]] uint64_t modifyWithoutMemo(void *At, AtomicSite &Site,
                                             uint64_t Value,
                                             uint64_t Expected) {
  FastState &State = *__racewindow_state;
  const Address Start = addressOf(At);
  const SyncLinks &Links = syncLinksOf(Start);
  if (Start % sizeof(Word)) [[unlikely]]
    return modifyWithClock<Is, Word>(At, Site, Value, Expected);
  const SyncLook Look(Links);
  if (Look.findOverlapping(Start, sizeof(Word)) || !Look.isValid())
    return modifyWithClock<Is, Word>(At, Site, Value, Expected);
  const AtomicMemo &Memo = ownerOf(State).Memos.keep(
      Start, {AtomicMemo::keyOf(Start, sizeof(Word)), &Links.Version,
              Look.version(), Level::Bare});
  return modifyUnlocked<Is, Word>(State, At, Site, Value, Expected, Memo);
}

template <Type Is, typename Word>
RW_INLINE uint64_t modifyHot(FastState &State, void *At, AtomicSite &Site,
                             uint64_t Value, uint64_t Expected) {
  Thread &T = ownerOf(State);
  if (leavesClock(T, Site.Info.OnSuccess))
    return modifyWithClock<Is, Word>(At, Site, Value, Expected);
  // Only a store would change the clock.
  const Level Needed =
      Is == Type::Store
          ? Level::Bare
          : Level(std::max(Site.Info.OnSuccess, Site.Info.OnFailure));
  const AtomicMemo &Memo = T.Memos.at(addressOf(At));
  if (!Memo.holds(addressOf(At), sizeof(Word), Needed))
    return modifyWithoutMemo<Is, Word>(At, Site, Value, Expected);
  return modifyUnlocked<Is, Word>(State, At, Site, Value, Expected, Memo);
}

template <Type Is>
RW_INLINE uint64_t run(void *At, void *Erased, uint64_t Value = 0,
                       uint64_t Expected = 0) {
  auto &Site = *static_cast<AtomicSite *>(Erased);
  FastState &State = *__racewindow_state;
  if (!isHot(Site.Header) || !isLogging(State)) [[unlikely]]
    return runCold<Is>(At, Site, Value, Expected, RW_CALLER_PC());
  const auto RunAs = [&]<typename Word>(Word) __attribute__((always_inline)) {
    if constexpr (Is == Type::Load)
      return loadHot<Word>(State, At, Site);
    else
      return modifyHot<Is, Word>(State, At, Site, Value, Expected);
  };
  const uint8_t Size = Site.Info.Size;
  if (Size == sizeof(uint64_t)) [[likely]]
    return RunAs(uint64_t{});
  if (Size == sizeof(uint32_t))
    return RunAs(uint32_t{});
  return Size == 1 ? RunAs(uint8_t{}) : RunAs(uint16_t{});
}

} // namespace

uint64_t __racewindow_atomic_load(void *Address, void *Site) {
  return run<Type::Load>(Address, Site);
}

void __racewindow_atomic_store(void *Address, void *Site, uint64_t Value) {
  run<Type::Store>(Address, Site, Value);
}

uint64_t __racewindow_atomic_update(void *Address, void *Site, uint64_t Value) {
  return run<Type::Update>(Address, Site, Value);
}

uint64_t __racewindow_atomic_compare_exchange(void *Address, void *Site,
                                              uint64_t Expected,
                                              uint64_t Value) {
  return run<Type::CompareExchange>(Address, Site, Value, Expected);
}

__uint128_t __racewindow_wide_load(void *Address, void *Site) {
  return runSlowly(describe(Type::Load, RW_CALLER_PC(), Address, Site));
}

void __racewindow_wide_store(void *Address, void *Site, __uint128_t Value) {
  runSlowly(describe(Type::Store, RW_CALLER_PC(), Address, Site, Value));
}

__uint128_t __racewindow_wide_update(void *Address, void *Site,
                                     __uint128_t Value) {
  return runSlowly(
      describe(Type::Update, RW_CALLER_PC(), Address, Site, Value));
}

__uint128_t __racewindow_wide_compare_exchange(void *Address, void *Site,
                                               __uint128_t Expected,
                                               __uint128_t Value) {
  return runSlowly(describe(Type::CompareExchange, RW_CALLER_PC(), Address,
                            Site, Value, Expected));
}

void __racewindow_fence(uint32_t Given) {
  const auto Is = static_cast<Order>(Given);
  if (IsObserved || isPassingThrough()) [[unlikely]] {
    runSlowly({Type::Fence, {0, Is, {}, {}}, RW_CALLER_PC(), 0, 0, 0});
    return;
  }
  if (Is == Order::Acquire && ThisHost.Current &&
      ThisHost.Current->Observed.empty())
    return;
  const RuntimeScope Scope;
  fence(Scope.thread(), Is);
}
