// Finds locks that are taken in orders that could deadlock another run.
#ifndef RACEWINDOW_LOCKS_LOCKORDER_H
#define RACEWINDOW_LOCKS_LOCKORDER_H

#include "locks/OrderGraph.h"

namespace racewindow {

/// An actor's side of the order graph.
struct OrderHistory {
  /// The phases that come before the actor in every schedule. Unlike
  /// happens-before, this has no edges from locks, conditions or atomics.
  VectorClock Preceding;

  /// The hashes of nestings that the graph has from the current phase.
  HashMap<bool> Recorded;

  /// Null until the phase nests locks. Changed under OrderGraphLock.
  Counted<Phase> Current;

  /// For each held lock, itself and those before it, as of the last nesting.
  /// Guarded by OrderGraphLock.
  Vector<Counted<HeldList>> HeldLists;
};

/// \p A has taken \p Lock by a call that could block, and holds others.
void noteNestedLock(Actor &A, LockState &Lock, bool IsShared, Pc Caller);

/// What \p A has done comes, in every schedule, before what follows a
/// learnOrder from the same clock. For creation, joins, barriers and the like.
void passOnOrder(Actor &A, VectorClock &Into);
void learnOrder(Actor &A, const VectorClock &From);

void clearOrderHistory(OrderHistory &History);

} // namespace racewindow

#endif
