// The hooks for atomic operations, and their paths for hot code.
#include "abi/Hooks.h"
#include "detect/Atomics.h"
#include "detect/Observers.h"

using namespace racewindow;
using namespace racewindow::atomics;

namespace {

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
