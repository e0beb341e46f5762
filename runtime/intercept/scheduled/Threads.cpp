// The life of threads.
#include "intercept/scheduled/Waiting.h"
#include "intercept/threads/SystemThread.h"
#include "schedule/Findings.h"
#include "schedule/ForkServer.h"
#include "schedule/Task.h"
#include "schedule/state/Position.h"

namespace racewindow {
namespace scheduled {

void announce(SystemThread &New) {
  New.Scheduled =
      &createTask(reinterpret_cast<Pc>(New.Routine), addressOf(New.Argument));
  New.Scheduled->Who = New.Own;
}

void finishCreation(SystemThread &New, const pthread_t *Handle) {
  if (Handle)
    New.Scheduled->Handle = *Handle;
  else
    cancelTask(*New.Scheduled);
}

void *runRoutine(SystemThread &Self) {
  Task &Own = *Self.Scheduled;
  Own.Block = {Self.BlockStart, Self.BlockStart + Self.BlockSize};
  Own.Stack = {Self.BlockStart, addressOf(__builtin_frame_address(0))};
  void *Result = Self.Routine(Self.Argument);
  ThisTask->Result = addressOf(Result);
  return Result;
}

int awaitThread(pthread_t Handle, Deadline Until, Pc Caller) {
  const Task *Joined = findTask(Handle);
  if (!Joined || Joined == ThisTask)
    return 0;
  const bool Tries = Until.Is == Deadline::Type::Now;
  const std::optional<VirtualTime> Due = Tries ? 0 : deadlineOf(Until);
  if (!Due)
    return EINVAL;
  const Wait Next{
      .What = {StepKind::Join, objectOf(Joined->Id), shownSite(Caller)},
      .IsReady =
          [](const void *Erased) {
            return static_cast<const Task *>(Erased)->HasEnded;
          },
      .Context = Joined,
      .Deadline = *Due,
      .Action = "waits to join a thread",
      .EndsOn = Tries ? Interruption::None : Interruption::Cancellation,
      .Joined = Joined};
  if (Tries)
    return await(Next) == WaitResult::Ready ? 0 : EBUSY;
  return errorOf(awaitOrCancel(Next));
}

} // namespace scheduled

namespace {

using namespace scheduled;

// The target cancels itself, so that it cannot start to unwind while parked.
void cancel(Call &C, pthread_t Handle) {
  if (!isScheduled() || Handle == pthread_self())
    return;
  Step Next = stepOn(StepKind::Interrupt, nullptr, C.caller());
  Next.Name = "cancel a thread";
  reach(Next);
  if (Task *Target = findTask(Handle); Target && !Target->HasEnded) {
    interruptTask(*Target, [] { pthread_cancel(pthread_self()); });
    C.answer(0);
  }
}

void exitThread(Call &, Word Result) {
  if (isScheduled())
    ThisTask->Result = Result;
}

// The program sees the processors that it would have had.
void getAffinity(Call &C, Word, size_t Size, cpu_set_t *Set) {
  const cpu_set_t *Before = unpinnedProcessors();
  if (Before && C.run<int>() == 0)
    __builtin_memcpy(Set, Before, std::min(Size, sizeof *Before));
}

void failAssertion(Call &C, const char *Condition) {
  if (isScheduled())
    reportAssertion(Condition, C.caller());
}

} // namespace

RW_MODEL(pthread_cancel, cancel)
RW_MODEL(pthread_exit, exitThread)
RW_MODEL(thrd_exit, exitThread)
RW_MODEL(sched_getaffinity, getAffinity)
RW_MODEL(pthread_getaffinity_np, getAffinity)
RW_MODEL(__assert_fail, failAssertion)

} // namespace racewindow
