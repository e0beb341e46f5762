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

RW_INLINE void check(Thread &T, const AtomicOperation &Op, AccessKind Kind) {
  checkAnyhow(T, Op.Site, Op.At, Op.Info.Size, Kind);
}

RW_INLINE bool hasSucceeded(const AtomicOperation &Op, __uint128_t Found) {
  return Op.Is != Type::CompareExchange || Found == Op.Expected;
}

RW_INLINE Order readOrder(const AtomicOperation &Op, __uint128_t Found) {
  return hasSucceeded(Op, Found) ? Op.Info.OnSuccess : Op.Info.OnFailure;
}

/// Whether a write would leave a clock with its variable.
RW_INLINE bool leavesClock(const Thread &T, Order Is) {
  return releases(Is) || !T.Fenced.empty();
}

/// Learns from a clock that the thread knows but for one entry, and returns
/// false for any other. A relaxed read leaves it for a later acquire fence.
RW_INLINE bool readAtAGlance(Thread &T, SyncClock::Glance Seen, Order Is) {
  const SlotId From = Seen.Last.slot();
  if (T.covers(Seen.Last))
    return true;
  const Time Known =
      std::max(T.Clock[From], acquires(Is) ? 0 : T.Observed[From]);
  if (Known >= Seen.Last.time() || T.IgnoredSync)
    return true;
  if (Known < Seen.Unchanged)
    return false;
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
void readFromOverlapping(Thread &T, Address At, size_t Size, Order Is);

RW_INLINE void noteClash(const Thread &T, const SyncObject &Object) {
  const Epoch Last = Object.Clock.glance().Last;
  if (Last.slot() != T.Now.slot() && Last.time() && Last != NeverCovered)
    T.Home->Rivals.noteClash(slotAt(Last.slot()).Rivals);
}

RW_INLINE __uint128_t loadUnderLock(Thread &T, SyncObject &Object,
                                    const AtomicOperation &Op) {
  Object.lock();
  const __uint128_t Found = applyToMemory(Op);
  readFrom(T, Object.Clock, Op.Info.OnSuccess);
  Object.unlockUnchanged();
  return Found;
}

void keepDropped(SyncObject &Object);

/// For an update that took no lock, and finds that a release came in between.
/// It cannot tell which one it read from, so it takes them all.
void readFromAnyRelease(Thread &T, Address At, size_t Size, Order Is);

/// A store starts a release sequence, and an update continues one.
RW_INLINE void writeTo(Thread &T, SyncEntry Entry, const AtomicOperation &Op) {
  SyncClock &Clock = Entry.object().Clock;
  const bool Starts = Op.Is == Type::Store && Op.Info.Size >= Entry.size();
  const Epoch Last = Clock.glance().Last;
  if (Starts &&
      !(releases(Op.Info.OnSuccess) ? T.covers(Last) : Last == Epoch()))
    keepDropped(Entry.object());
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

/// For a thread that has just read from the object, or replaced its clock.
RW_INLINE AtomicMemo::Level levelAfter(const Thread &T,
                                       const SyncObject &Object, Order Is) {
  const Epoch Last = Object.Clock.glance().Last;
  if (Last == Epoch())
    return AtomicMemo::Level::Bare;
  return acquires(Is) || T.covers(Last) ? AtomicMemo::Level::Acquired
                                        : AtomicMemo::Level::Observed;
}

// Below, CheckWrite() checks the access if the operation has written.

template <typename Checker>
RW_INLINE void checkOutcome(Thread &T, const AtomicOperation &Op,
                            __uint128_t Found, Checker CheckWrite) {
  if (hasSucceeded(Op, Found))
    CheckWrite();
  else
    check(T, Op, AccessKind::AtomicRead);
}

template <typename Checker>
RW_INLINE __uint128_t modify(Thread &T, const AtomicOperation &Op,
                             Checker CheckWrite) {
  const bool HasClock = leavesClock(T, Op.Info.OnSuccess);
  const bool Reads = Op.Is != Type::Store;
  // Other cores may have the variable, its granule and its object, so ask for
  // all at once.
  prefetchForWrite(pointerTo<void>(Op.At));
  prefetchGranule(Op.At);
  const SyncLook Look(syncLinksOf(Op.At));
  SyncEntry Entry = Look.findOverlapping(Op.At, Op.Info.Size);
  if (!Look.isValid()) [[unlikely]]
    Entry = findOverlapping(Op.At, Op.Info.Size);
  if (Entry ? !Entry.isExactly(Op.At, Op.Info.Size) : HasClock) [[unlikely]] {
    Entry = entryAt(Op.At, Op.Info.Size);
    if (Entry.overlapsOthers())
      disturbOverlapping(Op.At, Entry.size());
    if (Entry.overlapsOthers() && Reads)
      readFromOverlapping(T, Op.At, Op.Info.Size, Op.Info.OnSuccess);
  }
  if (!Entry) {
    const __uint128_t Found = applyToMemory(Op);
    if (Reads && !Look.isValid()) [[unlikely]]
      readFromAnyRelease(T, Op.At, Op.Info.Size, readOrder(Op, Found));
    checkOutcome(T, Op, Found, CheckWrite);
    return Found;
  }

  SyncObject &Object = Entry.object();
  prefetchForWrite(&Object);
  prefetchForWrite(SyncStorage::around(Object).Times);
  if (HasClock)
    announceRelease(T, Op.At, Object,
                    Op.Is == Type::Update &&
                        Op.Info.Operation != abi::Update::Exchange);
  Object.lock();
  const __uint128_t Found = applyToMemory(Op);
  if (Reads)
    readFrom(T, Object.Clock, readOrder(Op, Found));
  // After the acquire, which may order it, and before the release, after which
  // another thread may free the object.
  checkOutcome(T, Op, Found, CheckWrite);
  const bool Changes = hasSucceeded(Op, Found) && (HasClock || !Reads);
  if (Changes) {
    noteClash(T, Object);
    T.Home->Rivals.noteWrite(Op.At, Reads ? Found : Op.Value);
    writeTo(T, Entry, Op);
  }
  const uint64_t Sequence = Changes ? Object.Sequence + 1 : Object.Sequence - 1;
  // An overlapping object that comes later than this look must take the lock.
  if (Look.isValid() && Entry.isExactly(Op.At, Op.Info.Size) &&
      !ThisHost.HandlerDepth && !T.IgnoredSync)
    T.Memos.keep(Op.At,
                 {AtomicMemo::keyOf(Op.At, Op.Info.Size), &Object.Sequence,
                  Sequence, levelAfter(T, Object, readOrder(Op, Found))});
  if (Changes)
    Object.unlock();
  else
    Object.unlockUnchanged();
  // The value may come from a release into an overlapping object since the
  // first look, and that object may be new.
  if (Reads && (Entry.overlapsOthers() ||
                (!Look.isValid() && findEntryAt(Op.At).overlapsOthers())))
      [[unlikely]]
    readFromOverlapping(T, Op.At, Op.Info.Size, readOrder(Op, Found));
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
    if (!T.Fenced.empty() && T.LearnedAt <= T.FencedAt.time())
      T.Fenced.set(T.Now.slot(), T.Now.time());
    else
      T.Fenced.assign(T.Clock);
    T.FencedAt = T.Now;
    tick(T);
  }
}

} // namespace racewindow::atomics

#endif
