// Finds a cycle of blocked threads at the moment when its last member blocks.
#ifndef RACEWINDOW_LOCKS_DEADLOCK_H
#define RACEWINDOW_LOCKS_DEADLOCK_H

#include "support/Chain.h"

namespace racewindow {

struct Actor;

/// What an actor cannot go on without, however long it takes.
struct Need {
  enum class Type : uint8_t {
    Lock,
    ReadLock,

    /// The mutex of a wait on a condition, which even a timeout retakes.
    LockAfterCondition,

    /// Of a static local or a once flag, whose initializer counts as its owner.
    Initialization,
    EndOfThread,
  };

  Type Is = Type::Lock;
  Address Lock = 0;
  Actor *Joined = nullptr;
};

/// Written by its actor alone, and read by others without a lock.
struct WaitRecord {
  /// Odd while the actor waits.
  uint64_t Sequence = 0;
  Need For;
  StackId Stack = EmptyChain;

  /// The locks that it held for reading when the wait began.
  Vector<Address> ReadLocks;
};

/// Called before \p A blocks. Reports a deadlock if this wait completes one.
void beginWait(Actor &A, const Need &For, Pc Caller);

/// Does nothing unless \p A is waiting.
void endWait(Actor &A);

} // namespace racewindow

#endif
