#include "schedule/Idle.h"

#include "schedule/Clock.h"
#include "schedule/Process.h"
#include "schedule/Session.h"
#include "support/Syscall.h"
#include "support/Text.h"

#include <csignal>
#include <sys/time.h>

namespace racewindow {
namespace {

/// How long to wait for a child process, and for anything else.
constexpr VirtualTime ChildPatience = 60 * Second;
constexpr VirtualTime OutsidePatience = 2 * Second;

bool IsAwaiting;

VirtualTime realTime() {
  timespec Now{};
  rawSyscall(SYS_clock_gettime, CLOCK_MONOTONIC, &Now);
  return (Now.tv_sec * Second) + Now.tv_nsec;
}

template <typename Predicate> bool pollFor(VirtualTime Most, Predicate Holds) {
  constexpr timespec Nap = toTimespec(200 * Microsecond);
  const VirtualTime Start = realTime();
  IsAwaiting = true;
  bool Result = false;
  while (!(Result = Holds()) && realTime() - Start < Most) {
    rawSyscall(SYS_nanosleep, &Nap, 0);
    ++session().Outcome.Heartbeat;
  }
  IsAwaiting = false;
  return Result;
}

bool canRun(const Task *Each) {
  return Each->isInterrupted() || Each->isReady();
}

const Task *findExternalWaiter(bool HasChildren) {
  for (const Task *Each : liveTasks())
    if (const Wait &Next = *Each->Next;
        Next.IsExternal && (HasChildren || Next.IsExternal(Next.Context)))
      return Each;
  return nullptr;
}

const Task *findWaiterInSharedMemory() {
  for (const AddressRange &Mapping : sharedMappings())
    for (const Task *Each : liveTasks())
      if (Mapping.contains(Each->Next->What.Object))
        return Each;
  return nullptr;
}

} // namespace

bool fireAlarmBefore(VirtualTime Deadline) {
  itimerval Timer{};
  rawSyscall(SYS_getitimer, ITIMER_REAL, &Timer);
  if (!timerisset(&Timer.it_value) || !dispositionOf(SIGALRM).HasHandler)
    return false;
  const VirtualTime Due = currentTime() + (Timer.it_value.tv_sec * Second) +
                          (Timer.it_value.tv_usec * Microsecond);
  const bool Fires = Due <= Deadline;
  const timespec Left = toTimespec(Due - Deadline + Microsecond);
  Timer.it_value = Fires ? Timer.it_interval : toTimeval(Left);
  rawSyscall(SYS_setitimer, ITIMER_REAL, &Timer, 0);
  if (!Fires)
    return false;
  advanceClockTo(Due);
  rawSyscall(SYS_kill, rawSyscall(SYS_getpid), SIGALRM);
  for (Task *Each : liveTasks())
    interruptTask(*Each);
  return true;
}

bool awaitOutsideWorld(VirtualTime Deadline) {
  const bool IsLastHope = Deadline == Never;
  const bool MayWaitOutside = std::ranges::any_of(
      liveTasks(), [](const Task *Each) { return Each->Next->IsExternal; });
  if (!IsLastHope && !MayWaitOutside)
    return false;
  const bool HasChildren = hasChildren();
  const Task *Waiter =
      IsLastHope || HasChildren ? findExternalWaiter(HasChildren) : nullptr;
  if (!Waiter && IsLastHope)
    Waiter = findWaiterInSharedMemory();
  if (!Waiter && IsLastHope && hasPosixTimers())
    Waiter = liveTasks().front();
  if (!Waiter)
    return false;

  const VirtualTime Most = std::min(
      HasChildren ? ChildPatience : OutsidePatience, Deadline - currentTime());
  if (pollFor(Most, [] { return std::ranges::any_of(liveTasks(), canRun); }))
    return true;
  if (!IsLastHope)
    return false;
  Text Why;
  Why << "no thread can run, and thread " << Waiter->Id << ' '
      << Waiter->Next->Action
      << ", which may depend on something outside the program that the "
         "scheduler does not model";
  refuse({Why.view()});
}

bool isAwaitingOutsideWorld() { return IsAwaiting; }

void awaitScriptedReadiness(const Task &Scripted) {
  if (Scripted.HasEnded || !Scripted.Next->IsExternal ||
      Scripted.Next->Deadline != Never || Scripted.AcceptsSignal ||
      canRun(&Scripted))
    return;
  const bool HasChildren = hasChildren();
  if (HasChildren || Scripted.Next->IsExternal(Scripted.Next->Context))
    pollFor(HasChildren ? ChildPatience : OutsidePatience,
            [&] { return canRun(&Scripted); });
}

} // namespace racewindow
