// What the scheduler's stand-ins for blocking calls share.
#ifndef RACEWINDOW_INTERCEPT_SCHEDULED_WAITING_H
#define RACEWINDOW_INTERCEPT_SCHEDULED_WAITING_H

#include "intercept/scheduled/Scheduled.h"
#include "intercept/sync/Objects.h"
#include "schedule/Clock.h"

namespace racewindow::scheduled {

using Interruption = Wait::Interruption;

inline Step stepOn(StepKind Kind, const volatile void *Object, Pc Caller) {
  return {Kind, addressOf(Object), shownSite(Caller)};
}

/// Empty if the time is not valid. \p Until is not Now.
inline std::optional<VirtualTime> deadlineOf(Deadline Until) {
  return Until.Time ? deadlineAt(Until.Clock, *Until.Time) : Never;
}

/// For a cancellation point. Never returns Disturbed.
inline WaitResult awaitOrCancel(const Wait &Next,
                                WaitResult (*Await)(const Wait &) = await) {
  for (;;) {
    pthread_testcancel();
    if (const WaitResult Result = Await(Next); Result != WaitResult::Disturbed)
      return Result;
  }
}

constexpr int errorOf(WaitResult Result) {
  if (Result == WaitResult::Ready)
    return 0;
  return Result == WaitResult::TimedOut ? ETIMEDOUT : EINTR;
}

inline void fail(Call &C, int Error) {
  errno = Error;
  C.answer(-1);
}

inline bool isAlwaysExternal(const void *) { return true; }

} // namespace racewindow::scheduled

#endif
