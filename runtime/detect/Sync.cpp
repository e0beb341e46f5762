#include "detect/Sync.h"

#include "detect/Slot.h"

namespace racewindow {

void SyncClock::acquire(Thread &T) const {
  if (!isKnownTo(T.Clock) && !T.IgnoredSync)
    learn(T, Clock);
}

void SyncClock::release(Thread &T) {
  if (T.IgnoredSync)
    return;
  if (isKnownTo(T.Clock)) {
    releaseAlone(T);
    return;
  }
  add(T.Clock);
  tick(T);
}

void SyncClock::releaseAlone(Thread &T) {
  if (T.IgnoredSync)
    return;
  // If the thread has learned nothing since it last released here, only its own
  // time has changed.
  if (Last.slot() == T.Now.slot() && Last.time() &&
      LastClockVersion == T.ClockVersion)
    Clock.set(T.Now.slot(), T.Now.time());
  else
    Clock.assign(T.Clock);
  Last.storeShared(T.Now);
  LastClockVersion = T.ClockVersion;
  tick(T);
}

void SyncClock::add(const VectorClock &Other) {
  if (Clock.join(Other))
    Last.storeShared(NeverCovered);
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

void acquire(Thread &T, Address At) {
  SyncObject *Object = findSync(At);
  if (!Object)
    return;
  const Guard Hold(*Object);
  Object->Clock.acquire(T);
}

void release(Thread &T, Address At) {
  SyncObject &Object = syncAt(At);
  const Guard Hold(Object);
  Object.Clock.release(T);
}

} // namespace racewindow
