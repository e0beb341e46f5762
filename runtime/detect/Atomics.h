// Atomic operations and fences, with the happens-before edges of C++20.
//
// An object's clock is that of the release sequence which its value belongs to.
// An operation that changes the clock changes the value under the same lock, so
// a load that sees the lock's sequence unchanged has a matching pair.
#ifndef RACEWINDOW_DETECT_ATOMICS_H
#define RACEWINDOW_DETECT_ATOMICS_H

#include "detect/AtomicMemory.h"
#include "detect/CallAccess.h"
#include "detect/SyncTable.h"

namespace racewindow::atomics {

using abi::Order;
using Type = AtomicOperation::Type;

constexpr bool acquires(Order Is) {
  return Is != Order::Relaxed && Is != Order::Release;
}
constexpr bool releases(Order Is) { return Is >= Order::Release; }

void checkAnyhow(Thread &T, Pc Site, Address At, size_t Size, AccessKind Kind);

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
void readFromOverlapping(Thread &T, Address At, size_t Size, Order Is);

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
    Clock.releaseFence(T);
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

inline void fence(Thread &T, Order Is) {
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
    T.FencedAt = T.Now;
    tick(T);
  }
}

} // namespace racewindow::atomics

#endif
