#ifndef RACEWINDOW_INTERCEPT_SYNC_LOCKS_H
#define RACEWINDOW_INTERCEPT_SYNC_LOCKS_H

#include "intercept/Deadline.h"
#include "support/Base.h"

namespace racewindow {

/// A pthread_mutex_t, a pthread_spinlock_t, or a pthread_rwlock_t in one mode.
enum class LockKind : uint8_t { Mutex, Spin, Read, Write };

/// libc's own calls, which the detector does not see. They return an error
/// number.
int realLock(void *Lock, LockKind Kind, Deadline Until);
int realUnlock(void *Lock, LockKind Kind);

/// The detector's side alone, for a wait that unlocks and retakes a mutex. The
/// first returns whether the caller held it.
bool beforeMutexUnlock(void *Mutex, Pc Caller);
void afterMutexLock(void *Mutex, Pc Caller);

} // namespace racewindow

#endif
