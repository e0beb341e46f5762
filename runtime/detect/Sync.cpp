#include "detect/Sync.h"

#include "detect/Slot.h"

namespace racewindow {

void SyncClock::acquire(Thread &T) const {
  if (T.covers(Last) || T.IgnoredSync)
    return;
  if (T.Clock[Last.slot()] < Unchanged)
    learn(T, Clock);
  if (Last != NeverCovered && !T.covers(Last))
    learn(T, Last);
}

void SyncClock::release(Thread &T) {
  if (T.covers(Last)) {
    releaseAlone(T);
  } else if (!T.IgnoredSync) {
    add(T.Clock);
    tick(T);
  }
}

void SyncClock::releaseAlone(Thread &T) {
  if (T.IgnoredSync)
    return;
  if (Last.slot() != T.Now.slot() || !Last.time() || Unchanged != T.LearnedAt) {
    Clock.assign(T.Clock);
    storeShared(Unchanged, T.LearnedAt);
  }
  Last.storeShared(T.Now);
  tick(T);
}

void SyncClock::releaseFence(const Thread &T) {
  if (T.Fenced.empty() || !T.Fenced.covers(Last)) {
    add(T.Fenced);
    return;
  }
  Clock.assign(T.Fenced);
  Last.storeShared(T.FencedAt);
  storeShared(Unchanged, T.FencedAt.time());
}

void SyncClock::add(const VectorClock &Other) {
  if (Last.time() && Last != NeverCovered)
    Clock.set(Last.slot(), Last.time());
  if (Clock.join(Other)) {
    Last.storeShared(NeverCovered);
    storeShared(Unchanged, MaxTime);
  }
}

void SyncClock::addTo(VectorClock &Other) const {
  Other.join(Clock);
  if (Last != NeverCovered && !Other.covers(Last))
    Other.set(Last.slot(), Last.time());
}

void SyncClock::clear() {
  Clock.clear();
  Last.storeShared({});
}

void SyncObject::lockContended() {
  for (unsigned Round = 0;
       (loadShared(Sequence) & 1) ||
       (__atomic_fetch_or(&Sequence, 1, __ATOMIC_ACQUIRE) & 1);
       ++Round)
    backOff(Round);
}

} // namespace racewindow
