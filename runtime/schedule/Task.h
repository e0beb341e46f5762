// The scheduler's threads. Only the running thread touches any of this, so
// there are no locks.
#ifndef RACEWINDOW_SCHEDULE_TASK_H
#define RACEWINDOW_SCHEDULE_TASK_H

#include "locks/Actor.h"
#include "schedule/Choice.h"
#include "schedule/Scheduler.h"

#include <pthread.h>

namespace racewindow {

struct AddressRange {
  Address Start = 0;
  Address End = 0;

  bool contains(Address At) const { return At - Start < End - Start; }
};

/// What tells whether a thread spins on plain memory; see endsSlice.
struct PlainSpin {
  Address Recent[32] = {};

  /// Accesses in a row that were among the recent ones, and had no effect.
  uint32_t Repeats = 0;
  uint64_t OwnEffects = 0;

  /// The access at which each further round of the loop yields.
  Address Anchor = 0;
};

struct Task {
  TaskId Id = 0;
  int32_t SystemId = 0;
  pthread_t Handle = 0;

  /// Its stack and static TLS, and the part of that which frames may use.
  AddressRange Block;
  AddressRange Stack;

  /// A futex. The thread runs while it is 0.
  uint32_t IsParked = 1;

  /// What it was unparked for.
  Choice Granted;

  /// Null while it runs the program.
  const Wait *Next = nullptr;
  Wait First;

  /// These describe it as of its latest scheduling point.
  SiteId Site = 0;
  uint32_t Context = 0;
  StackId Frames = EmptyChain;
  Actor *Who = nullptr;
  const Host *OnHost = nullptr;
  bool IsYielding = false;
  bool AcceptsSignal = false;

  bool HasEnded = false;
  bool HasWokenSpuriously = false;
  bool IsInterrupted = false;

  /// To call on the thread itself, when it is next interrupted.
  void (*Errand)() = nullptr;
  uint32_t ProcessorHolds = 0;

  /// The object among whose waiters it is, until it is woken.
  Address WaitsOn = 0;
  uint32_t WaitBits = 0;

  /// Numbers of steps, for fairness.
  uint64_t LastRun = 0;
  uint64_t LastYield = 0;
  uint64_t PassedOver = 0;

  uint32_t AccessesSinceStep = 0;
  PlainSpin Spin;
  uint64_t Result = 0;

  bool isReady() const {
    return !Next->IsReady || Next->IsReady(Next->Context);
  }
  bool isInterrupted() const {
    return IsInterrupted || (OnHost && loadShared(OnHost->HasDeferredSignal));
  }
};

/// Every thread by id, and those that have not ended, in the same order.
std::span<Task *const> allTasks();
std::span<Task *const> liveTasks();

/// The newest with that handle, or null.
Task *findTask(pthread_t Handle);

/// In each thread's first scope: makes the first task 0, and refuses any other
/// that was not announced.
void adoptMainTask();

/// After the Create step, the creator announces a thread. That calls startTask
/// before anything else, or the creator calls cancelTask.
Task &createTask(Pc Routine, uint64_t Argument);
void cancelTask(Task &NeverStarted);
void startTask(Task &Self);

/// The End step, after the thread's last destructor. leaveTask follows once the
/// runtime is done with the thread.
void endTask();
void leaveTask();

/// Makes \p Target take a step soon in which it handles signals and runs
/// \p Errand, even if it is waiting.
void interruptTask(Task &Target, void (*Errand)() = nullptr);

/// The object of a thread's End step and of the steps that join it.
constexpr Address objectOf(TaskId Id) { return Address{Id} + 1; }

/// Lets \p Next run, and parks the calling thread until its own turn.
void handOver(Task &Self, Task &Next);

/// Where glibc keeps a thread's id, and expects a 0 once the thread is gone.
int32_t *systemIdField(pthread_t Handle);

} // namespace racewindow

#endif
