// A thread's gates, which let it use a whole page with no check. A gate is only
// ever open while the thread is ordered after every conflicting access to the
// page, and closing it leaves a summary of what went through.
#ifndef RACEWINDOW_DETECT_GATES_H
#define RACEWINDOW_DETECT_GATES_H

#include "detect/Keys.h"

namespace racewindow {

struct ClosedGates {
  std::optional<Holder> Sample; ///< One of their holders.
  bool IsOrderly = true; ///< The thread is ordered after all that went through.
};

/// Closes the other threads' gates that conflict with an access of \p T.
ClosedGates closeConflictingGates(const Thread &T, const LockedPage &P,
                                  AccessKind Kind);

/// Turns all holders and granules into summaries.
void evictHolders(const LockedPage &P);

/// For a page whose whole history is void: drops the holders other than \p T.
void dropHolders(const Thread &T, const LockedPage &P);

/// Drops the holders of every page. Only while the process has one thread.
void forgetHolders();

/// These two are called with an access as the last thing in the log of \p T.
/// openGate fails if it is not safe. No other thread's gate may conflict.
bool openGate(const Thread &T, const LockedPage &P, AccessKind Kind);
void joinSharers(const Thread &T, const LockedPage &P);

} // namespace racewindow

#endif
