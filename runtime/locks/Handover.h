#ifndef RACEWINDOW_LOCKS_HANDOVER_H
#define RACEWINDOW_LOCKS_HANDOVER_H

#include "locks/Actor.h"

namespace racewindow {

/// An edge that every schedule has, as that of a barrier. It rules out a
/// deadlock between its two sides, as well as a race. Thread-safe.
class Handover {
public:
  void release(Actor &A) {
    const Guard Hold(Lock);
    passOnOrder(A, Order);
    Clock.release(*A.Self);
  }

  void acquire(Actor &A) {
    const Guard Hold(Lock);
    Clock.acquire(*A.Self);
    learnOrder(A, Order);
  }

private:
  SpinLock Lock;
  SyncClock Clock;
  VectorClock Order;
};

} // namespace racewindow

#endif
