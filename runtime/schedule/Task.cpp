#include "schedule/Task.h"

#include "schedule/Crash.h"
#include "schedule/Decide.h"
#include "schedule/Session.h"
#include "schedule/Sites.h"
#include "schedule/state/Position.h"
#include "schedule/state/State.h"
#include "support/Syscall.h"

#include <linux/futex.h>
#include <sys/resource.h>

extern "C" void *__libc_stack_end;

namespace racewindow {
namespace {

constinit Immortal<Vector<Task *>> All;
constinit Immortal<Vector<Task *>> Live;

/// The id field of the thread whose death let the running one go.
int32_t *FieldOfDead;

size_t SystemIdOffset;

Task &addTask() {
  Task &New = *create<Task>();
  New.Id = All->size();
  All->push(&New);
  Live->push(&New);
  session().Outcome.TaskCount = All->size();
  return New;
}

void removeTask(Task &Ended) {
  Ended.HasEnded = true;
  Live->removeIf([&](const Task *Each) { return Each == &Ended; });
  noteEffect();
}

/// Tells the watchdog which thread ought to be awake.
void noteRunning(const Task &Next) {
  session().Outcome.RunningTask = Next.Id;
  session().Outcome.RunningSystemThread = loadShared(Next.SystemId);
}

// The futex is not private, because the kernel's wake-up at the death of a
// thread is not.
void park(Task &Self) {
  while (loadShared(Self.IsParked))
    rawSyscall(SYS_futex, &Self.IsParked, FUTEX_WAIT, 1, 0);
  if (FieldOfDead)
    storeShared(*std::exchange(FieldOfDead, nullptr), 0);
  noteRunning(Self);
}

// The field follows the 704 bytes that the x86-64 ABI reserves, and two links.
// The search must skip those: half of an address can equal a thread's id.
size_t findSystemIdOffset(int32_t Own) {
  constexpr size_t HeaderSize = 704 + (2 * sizeof(void *));
  for (size_t Offset = HeaderSize; Offset < 2 * HeaderSize;
       Offset += sizeof Own)
    if (*pointerTo<int32_t>(pthread_self() + Offset) == Own)
      return Offset;
  refuse({"the scheduler does not know this C library's thread descriptor"});
}

} // namespace

std::span<Task *const> allTasks() { return {All->data(), All->size()}; }

std::span<Task *const> liveTasks() { return {Live->data(), Live->size()}; }

Task *findTask(pthread_t Handle) {
  for (size_t I = All->size(); I--;)
    if ((*All)[I]->Handle == Handle)
      return (*All)[I];
  return nullptr;
}

int32_t *systemIdField(pthread_t Handle) {
  return pointerTo<int32_t>(Handle + SystemIdOffset);
}

void adoptMainTask() {
  if (!isAttached() || ThisTask)
    return;
  if (All->empty()) {
    constexpr rlim_t Unlimited = rlim_t{1} << 30;
    rlimit Limit{};
    rawSyscall(SYS_getrlimit, RLIMIT_STACK, &Limit);
    Task &Main = addTask();
    Main.IsParked = 0;
    Main.Handle = pthread_self();
    Main.SystemId = rawSyscall(SYS_gettid);
    Main.Stack.End = addressOf(__libc_stack_end);
    Main.Stack.Start = Main.Stack.End - std::min(Limit.rlim_cur, Unlimited);
    Main.Block = Main.Stack;
    SystemIdOffset = findSystemIdOffset(Main.SystemId);
    park(Main);
    prepareThreadForCrash();
  }
  if ((*All)[0]->Handle != pthread_self())
    refuse({"libc started a thread by itself, as it does for SIGEV_THREAD "
            "timers and asynchronous I/O, and the scheduler does not model "
            "such threads"});
  ThisTask = (*All)[0];
}

Task &createTask(Pc Routine, uint64_t Argument) {
  const RuntimeScope Scope;
  Task &New = addTask();
  // A Pc is one past its instruction.
  New.First.What = {StepKind::Start, objectOf(New.Id), Routine + 1, Argument};
  New.Next = &New.First;
  New.Site = siteOf(Routine);
  New.Context = static_cast<uint32_t>(mixHash(0, New.Site));
  New.LastRun = ThisTask->LastRun;
  noteEffect();
  return New;
}

void cancelTask(Task &NeverStarted) {
  const RuntimeScope Scope;
  removeTask(NeverStarted);
}

void startTask(Task &Self) {
  ++ThisHost.Busy;
  storeShared(Self.SystemId, rawSyscall(SYS_gettid));
  park(Self);
  ThisTask = &Self;
  Self.Handle = pthread_self();
  Self.Next = nullptr;
  prepareThreadForCrash();
  --ThisHost.Busy;
}

void endTask() {
  Task &Self = *ThisTask;
  reach({.Kind = StepKind::End,
         .Object = objectOf(Self.Id),
         .IsIrregular = true});
  const RuntimeScope Scope;
  noteTaskEnd(Self, Scope.thread());
  removeTask(Self);
}

// glibc still frees the thread's stack and arena after this. So that the next
// thread finds that done, the kernel unparks it at this thread's death, in
// place of telling glibc; the next thread then tells glibc.
void leaveTask() {
  Task &Self = *std::exchange(ThisTask, nullptr);
  if (Live->empty())
    return;
  Task &Next = decideNext(Self);
  FieldOfDead = systemIdField(Self.Handle);
  rawSyscall(SYS_set_tid_address, &Next.IsParked);
}

void interruptTask(Task &Target, void (*Errand)()) {
  Target.IsInterrupted = true;
  if (Errand)
    Target.Errand = Errand;
  noteEffect();
}

void handOver(Task &Self, Task &Next) {
  noteRunning(Next);
  Self.IsParked = 1;
  storeShared(Next.IsParked, 0);
  rawSyscall(SYS_futex, &Next.IsParked, FUTEX_WAKE, 1);
  park(Self);
}

} // namespace racewindow
