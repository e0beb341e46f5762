// Signals are really sent. A parked thread is inside the runtime, which puts
// its handlers off until its turn comes; here it is made sure that the turn
// does.
#include "intercept/scheduled/Waiting.h"
#include "report/SignalMask.h"
#include "schedule/Process.h"
#include "schedule/Task.h"
#include "schedule/state/State.h"

namespace racewindow {
namespace scheduled {
namespace {

void reachSending(Call &C) {
  Step Next = stepOn(StepKind::Interrupt, nullptr, C.caller());
  Next.IsIrregular = true;
  reach(Next);
  noteHiddenEffect(C.argument<Word>(1));
}

Wait waitForSignal(Call &C, VirtualTime Due = Never) {
  Wait Next{.What = stepOn(StepKind::System, nullptr, C.caller()),
            .IsReady = isNeverReady,
            .Deadline = Due,
            .Action = "waits for a signal",
            .EndsOn = Interruption::AnyHandler,
            .IsExternal = isAlwaysExternal};
  Next.What.Name = "wait for a signal";
  return Next;
}

} // namespace

void signalProcess(Call &C) {
  reachSending(C);
  const pid_t Target = C.argument<pid_t>(0);
  if (Target > 0 && Target != rawSyscall(SYS_getpid))
    return;
  for (Task *Each : liveTasks())
    if (Each != ThisTask)
      interruptTask(*Each);
}

void signalThread(Call &C, pthread_t Handle) {
  reachSending(C);
  if (Task *Target = findTask(Handle);
      Target && Target != ThisTask && C.argument<int>(1))
    interruptTask(*Target);
}

void awaitSignal(Call &C, SignalWait Form) {
  const timespec *Span =
      Form == SignalWait::Timed ? C.argument<timespec *>(2) : nullptr;
  const std::optional<VirtualTime> Due = Span ? deadlineAfter(*Span) : Never;
  if (!Due)
    return;
  const uint64_t Wanted = *C.argument<uint64_t *>(0);
  const Wait Next = waitForSignal(C, *Due);
  reach(Next.What);
  while (!(pendingSignals() & Wanted)) {
    pthread_testcancel();
    const WaitResult Result = await(Next);
    if (Result == WaitResult::TimedOut)
      return fail(C, EAGAIN);
    if (Result == WaitResult::Interrupted && Form != SignalWait::IntoArgument)
      return fail(C, EINTR);
  }
  noteHiddenEffect(Wanted);
}

} // namespace scheduled

namespace {

using namespace scheduled;

void pauseThread(Call &C) {
  if (isScheduled())
    fail(C, errorOf(awaitOrCancel(waitForSignal(C))));
}

void suspend(Call &C, const uint64_t *Mask) {
  if (!isScheduled())
    return;
  Step Next = waitForSignal(C).What;
  Next.IsIrregular = true;
  reach(Next);
  // With one pending, the real call returns at once.
  if (pendingSignals() & ~*Mask)
    return;
  const ScopedSignalMask Meanwhile(*Mask);
  pauseThread(C);
}

} // namespace

RW_MODEL(pause, pauseThread)
RW_MODEL(sigsuspend, suspend)

} // namespace racewindow
