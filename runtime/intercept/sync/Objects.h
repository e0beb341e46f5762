// What the interceptors of all synchronization objects share.
#ifndef RACEWINDOW_INTERCEPT_SYNC_OBJECTS_H
#define RACEWINDOW_INTERCEPT_SYNC_OBJECTS_H

#include "intercept/Call.h"
#include "locks/Locks.h"

#include <cerrno>
#include <threads.h>

namespace racewindow {

/// The place to show for a call from \p Caller.
RW_INLINE Pc shownSite(Pc Caller) {
  const Pc Site = responsibleFor(Caller);
  return Site ? Site : Caller;
}

RW_INLINE ObjectUse useOf(const volatile void *Object, Pc Caller) {
  const Pc Site = responsibleFor(Caller);
  return {addressOf(Object), Site ? Site : Caller, Site != 0};
}

/// These may be called outside a RuntimeScope, and while passing through.
void useObject(const volatile void *Object, Pc Caller);
void resetObject(const volatile void *Object, Pc Caller);

/// Shows the calling thread as blocked, until stopWaiting.
void startWaiting(const Need &For, Pc Caller);
void stopWaiting();

/// glibc's C11 objects are its POSIX ones, and only the results differ.
constexpr int toC11Result(int Error) {
  switch (Error) {
  case 0:
    return thrd_success;
  case EBUSY:
    return thrd_busy;
  case ENOMEM:
    return thrd_nomem;
  case ETIMEDOUT:
    return thrd_timedout;
  default:
    return thrd_error;
  }
}

} // namespace racewindow

#endif
