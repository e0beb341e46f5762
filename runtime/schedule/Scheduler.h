// How interceptors talk to the controlled scheduler. Under it exactly one
// thread runs, and threads switch only inside these calls. All but isScheduled
// are for scheduled threads alone, are called outside a RuntimeScope, and
// preserve errno.
#ifndef RACEWINDOW_SCHEDULE_SCHEDULER_H
#define RACEWINDOW_SCHEDULE_SCHEDULER_H

#include "schedule/StepKind.h"
#include "support/Base.h"

namespace racewindow {

/// A thread as the scheduler sees it.
struct Task;

/// Null in a live run.
[[gnu::visibility("hidden")]] inline RW_THREAD_LOCAL Task *ThisTask = nullptr;

RW_INLINE bool isScheduled() {
  return __builtin_expect(ThisTask != nullptr, false);
}

/// Nanoseconds since the program started.
using VirtualTime = uint64_t;
constexpr VirtualTime Never = UINT64_MAX;

/// An operation that the calling thread is about to do.
struct Step {
  StepKind Kind = StepKind::Start;
  Address Object = 0;
  Pc Site = 0;
};

enum class WaitResult : uint8_t { Ready, TimedOut, Interrupted };

/// A scheduling point: returns when the step is the next to run.
void reach(const Step &Next);

/// The same for a step that cannot run until `IsReady(Context)` or \p Deadline.
WaitResult await(const Step &Next, bool (*IsReady)(const void *Context),
                 const void *Context, VirtualTime Deadline = Never);

/// Joins the waiters of the step's object, until `wake` or \p Deadline.
WaitResult block(const Step &Next, VirtualTime Deadline = Never);

/// Wakes up to \p Most waiters of the search's choice, and says how many.
uint32_t wake(Address Object, uint32_t Most);

/// The creator announces a thread, which calls startTask before anything else
/// and endTask after its last destructor.
Task &createTask(Pc Site);
void startTask(Task &Self);
void endTask();

VirtualTime readClock();

} // namespace racewindow

#endif
