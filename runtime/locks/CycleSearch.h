#ifndef RACEWINDOW_LOCKS_CYCLESEARCH_H
#define RACEWINDOW_LOCKS_CYCLESEARCH_H

#include "locks/OrderGraph.h"

namespace racewindow {

/// One edge of a cycle: a thread took Lock while it held others.
struct OrderEdge {
  OrderNode *Lock = nullptr;
  bool IsShared = false;
  HeldList *Held = nullptr;
  Witness *Seen = nullptr;
};

/// A shortest cycle that starts with \p New, or nothing. Each edge takes a lock
/// that the one before it holds. Unless \p IsStrict, all its threads could be
/// at their edges at once. Takes constant time on average, by giving up on a
/// large graph when it has run out of credit. The caller holds OrderGraphLock.
Vector<OrderEdge> findOrderCycle(const OrderEdge &New, bool IsStrict);

} // namespace racewindow

#endif
