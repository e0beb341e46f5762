// How interceptors talk to the controlled scheduler. Under it exactly one
// thread runs, and threads switch only inside these calls. All but isScheduled
// are for scheduled threads alone, are called outside a RuntimeScope, and
// preserve errno.
#ifndef RACEWINDOW_SCHEDULE_SCHEDULER_H
#define RACEWINDOW_SCHEDULE_SCHEDULER_H

#include "detect/Scope.h"
#include "schedule/StepKind.h"

#include <string_view>

namespace racewindow {

/// A thread as the scheduler sees it.
struct Task;

/// Null in a live run.
[[gnu::visibility("hidden")]] inline RW_THREAD_LOCAL Task *ThisTask = nullptr;

RW_INLINE bool isScheduled() {
  return __builtin_expect(ThisTask != nullptr, false) && !isPassingThrough();
}

/// Nanoseconds since the program started.
using VirtualTime = uint64_t;
constexpr VirtualTime Never = UINT64_MAX;

/// An operation that the calling thread is about to do.
struct Step {
  StepKind Kind = StepKind::Start;
  Address Object = 0;
  Pc Site = 0;

  /// Whatever else the operation depends on, for the hash of the state.
  uint64_t Operand = 0;

  /// What to call it in place of its kind and object, if not null.
  const char *Name = nullptr;

  /// The intercepted call may run the program's code, never return, or return
  /// more than one word.
  bool IsIrregular = false;
};

/// A step that may have to wait.
struct Wait {
  enum class Interruption : uint8_t {
    None,
    Cancellation,  ///< It is a cancellation point, and no signal ends it.
    UnlessRestart, ///< So does a handler without SA_RESTART.
    AnyHandler,
  };

  Step What;

  /// Any thread may call it, inside a RuntimeScope. Null if nothing is awaited.
  bool (*IsReady)(const void *Context) = nullptr;
  const void *Context = nullptr;
  VirtualTime Deadline = Never;

  /// For a deadlock's report, such as "waits for mutex".
  const char *Action = "waits for";
  Interruption EndsOn = Interruption::None;
  bool MayEndSpuriously = false;

  /// Something outside the process may end it.
  bool (*IsExternal)(const void *Context) = nullptr;

  /// The thread that has to end first.
  const Task *Joined = nullptr;
};

enum class WaitResult : uint8_t {
  Ready,
  TimedOut,
  Interrupted,

  /// For a wait that something can interrupt: a signal or a request to cancel
  /// has arrived, but does not end it by itself.
  Disturbed,
};

/// A scheduling point: returns when the step is the next to run.
WaitResult await(const Wait &Next);
inline void reach(const Step &Next) { await({Next}); }

inline bool isNeverReady(const void *) { return false; }

/// One of \p Count values, at the search's choice. With \p PrefersFirst the
/// others are unusual.
uint32_t chooseValue(uint32_t Count, bool PrefersFirst = false);

/// The step just taken changed something that other threads may be waiting to
/// see, so the thread is not spinning.
void noteEffect();

/// The step just taken acquired its lock.
void noteAcquired();

/// While the sum of the changes is above zero, the thread holds a lock inside
/// libc, and keeps the processor unless it must wait.
void holdProcessor(int Change);

/// Ends the run, for something that the scheduler cannot model.
[[noreturn]] void refuse(std::initializer_list<std::string_view> Parts);

} // namespace racewindow

#endif
