// Which locks have been taken while which others were held. As in iGoodlock
// (Joshi et al., PLDI 2009), an edge keeps the whole held set and its thread,
// which tell whether a cycle could close.
#ifndef RACEWINDOW_LOCKS_ORDERGRAPH_H
#define RACEWINDOW_LOCKS_ORDERGRAPH_H

#include "locks/Counted.h"
#include "locks/HeldLocks.h"

namespace racewindow {

/// Guards every object of the types in this file.
[[gnu::visibility("hidden")]] extern SpinLock OrderGraphLock;

/// A stretch of one thread between two events that order it with others in
/// every schedule.
struct Phase {
  uint32_t Users = 0;
  ThreadInfo Thread;
  Epoch Start;
  VectorClock Preceding;

  bool mayOverlap(const Phase &Other) const {
    return Thread.Number != Other.Thread.Number &&
           !Preceding.covers(Other.Start) && !Other.Preceding.covers(Start);
  }
};

/// A set of held locks, as a list that shares its tail with others.
struct HeldList {
  ~HeldList();

  uint32_t Users = 0;
  bool IsShared = false;
  Counted<OrderNode> Lock;
  Counted<HeldList> Outer;
  uint64_t Visit = 0;
};

/// One time that a nesting happened.
struct Witness {
  Counted<Phase> During;
  StackId Stack = EmptyChain;
  LockSetId Locks = EmptyChain;
  uint64_t Visit = 0;
};

/// A lock was taken in this mode while these were held.
struct Nesting {
  Counted<HeldList> Held;
  bool IsShared = false;
  Vector<Witness> Witnesses;
};

/// One lock. When it is gone, it loses its nestings and stays in held lists.
struct OrderNode {
  uint32_t Users = 0;
  bool IsGone = false;
  bool WasHeld = false;
  Address At = 0;
  uint64_t Id = 0;

  /// By the hash of the held set and the mode.
  HashMap<Nesting> Nestings;
  size_t SweepAt = 16;

  uint64_t Visit = 0;
  uint64_t HeldMark = 0;
};

OrderNode &orderNodeOf(LockState &State);

/// Takes OrderGraphLock itself.
void removeFromOrderGraph(LockState &State);

/// The nesting of \p Lock under a held set with hash \p HeldHash. It has no
/// witness if it is new, and is null if the graph has no room for it.
Nesting *findOrAddNesting(OrderNode &Lock, uint64_t HeldHash, bool IsShared);

/// Keeps a few witnesses that could run at the same time.
void addWitness(Nesting &To, Witness New);

} // namespace racewindow

#endif
