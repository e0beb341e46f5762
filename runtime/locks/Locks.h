// What locking and unlocking mean: happens-before edges, the locks that each
// actor holds, and misuse.
#ifndef RACEWINDOW_LOCKS_LOCKS_H
#define RACEWINDOW_LOCKS_LOCKS_H

#include "locks/Actor.h"

namespace racewindow {

/// A call on any synchronization object.
struct ObjectUse {
  Address At = 0;
  Pc Caller = 0;

  /// False for a prebuilt library's own call, which orders threads but is not
  /// held against the program.
  bool IsChecked = true;
};

struct LockUse {
  ObjectUse Object;
  bool IsShared = false;

  /// It would have waited for good, so it is no try and has no timeout.
  bool MayBlock = true;

  bool IsProcessShared = false;

  /// A word of the lock that the library leaves unused and that initializing
  /// clears, or null. Marking it shows when a new lock has taken an old one's
  /// place with no call, as a std::mutex on the stack does.
  uint64_t *SpareWord = nullptr;
};

/// Called once the program has the lock.
void noteLocked(Actor &A, const LockUse &Use);

/// Called while the program still has the lock. Returns false, having done
/// nothing, if \p A does not hold it.
bool noteUnlocking(Actor &A, const ObjectUse &Use);

/// Reports that \p A unlocks what it does not hold. With \p TakesEffect, the
/// lock is free afterwards all the same.
void noteStrayUnlock(Actor &A, const ObjectUse &Use, bool TakesEffect);

/// Reports it if the lock is held. If it \p IsGone, does what noteObjectReset
/// does.
void noteLockDestroyed(Actor &A, const ObjectUse &Use, bool IsGone);

/// For any synchronization object. Using one races with initializing,
/// destroying, freeing or overwriting it.
void noteObjectUse(Thread &T, const ObjectUse &Use);
void noteObjectReset(Thread &T, const ObjectUse &Use);

/// \p Action follows the thread's name, as in Event.
[[gnu::cold]] void reportMisuse(Actor &A, const char *Detail,
                                const char *Action, const ObjectUse &Use);

} // namespace racewindow

#endif
