// Every way to copy the process.
#include "detect/Stack.h"
#include "intercept/Annotate.h"
#include "intercept/Call.h"
#include "intercept/io/StreamList.h"
#include "intercept/sync/Futex.h"
#include "intercept/sync/Once.h"
#include "intercept/threads/Signals.h"
#include "intercept/threads/SystemThread.h"
#include "report/Report.h"
#include "schedule/Properties.h"
#include "schedule/Session.h"
#include "window/Live.h"

#include <cerrno>
#include <sched.h>

namespace racewindow {

RW_DECLARE_REAL(int, __register_atfork, void (*)(), void (*)(), void (*)(),
                void *);

namespace {

RW_THREAD_LOCAL uint64_t MaskBeforeFork;

/// False if the thread was already passing through when it forked.
RW_THREAD_LOCAL bool HasStoppedWorld;

/// This and the next two bracket a copy of the process, outside any scope.
/// Meanwhile the calling thread passes through, and no other is in the runtime.
void beforeFork() {
  MaskBeforeFork = blockSignals();
  HasStoppedWorld = !isPassingThrough();
  if (!HasStoppedWorld)
    return;
  {
    // Adopts a thread that has not been seen yet.
    const RuntimeScope Scope;
  }
  // Parked threads are inside a scope for good, but hold no lock.
  if (!isScheduled())
    RuntimeScope::stopWorld();
  ++ThisHost.Busy;
}

void afterForkInParent() {
  if (HasStoppedWorld) {
    --ThisHost.Busy;
    RuntimeScope::resumeWorld();
  }
  setSignalMask(MaskBeforeFork);
}

void afterForkInChild() {
  if (HasStoppedWorld) {
    --ThisHost.Busy;
    RuntimeScope::resumeWorldInChild();
    const RuntimeScope Scope;
    forgetOtherThreads();
    abandonProcessSharedLocks(*CurrentActor);
    abandonInitializations();
    resetReportingAfterFork();
    resetWindowAfterFork();
    leaveOthersRegions();
    stopScheduler();
  }
  setSignalMask(MaskBeforeFork);
}

// fork takes the lock of the list of streams next. Its holder may be waiting
// for a thread that is about to call malloc, so it is taken before that one
// stops.
void prepareHandler() {
  _IO_list_lock();
  beforeFork();
}

void parentHandler() {
  afterForkInParent();
  _IO_list_unlock();
}

void childHandler() {
  _IO_list_resetlock();
  afterForkInChild();
}

// Registered before all others, these run nearest to the fork itself, and the
// program's own handlers are checked like any code.
void registerHandlers() {
  static SpinLock Lock;
  static bool IsRegistered;
  if (loadShared(IsRegistered))
    return;
  const Guard Hold(Lock);
  if (!IsRegistered)
    RW_REAL(__register_atfork)(prepareHandler, parentHandler, childHandler,
                               nullptr);
  storeShared(IsRegistered, true);
}

[[gnu::constructor]] void registerHandlersAtLoad() { registerHandlers(); }

/// Names the edge that libc's lock makes from registering a handler to its
/// runs.
char Registrations;

void acquireRegistrations() { acquireFrom(&Registrations); }

void forkWithoutHandlers(Call &C) {
  beforeFork();
  if (C.run<int>())
    afterForkInParent();
  else
    afterForkInChild();
}

/// The child of a vfork borrows the parent's memory and thread, so all that it
/// does goes unseen, and leaves no trace but in the frames.
struct Loan {
  SavedFrames Frames;
  bool WasUnseen = false;
  bool WasPassingThrough = false;
};

RW_THREAD_LOCAL Loan ThreadLoan;

long withErrno(long Result) {
  constexpr long LastError = 4095;
  if (Result >= 0 || Result < -LastError)
    return Result;
  errno = static_cast<int>(-Result);
  return -1;
}

struct CloneStart {
  int (*Routine)(void *);
  void *Argument;
};

int runClone(void *Erased) {
  const CloneStart Start = *static_cast<CloneStart *>(Erased);
  afterForkInChild();
  return Start.Routine(Start.Argument);
}

} // namespace

extern "C" void racewindowLendThread() {
  ThreadLoan.WasUnseen = IsUnseen;
  ThreadLoan.WasPassingThrough = isPassingThrough();
  if (!isPassingThrough()) {
    const RuntimeScope Scope;
    ThreadLoan.Frames = saveFrames();
  }
  IsUnseen = true;
  compilerBarrier();
  ++ThisHost.Busy;
}

/// Turns the system call's result into the function's.
extern "C" long racewindowReclaimThread(long Result) {
  --ThisHost.Busy;
  compilerBarrier();
  IsUnseen = ThreadLoan.WasUnseen;
  if (!ThreadLoan.WasPassingThrough) {
    const RuntimeScope Scope;
    restoreFrames(ThreadLoan.Frames);
  }
  return withErrno(Result);
}

RW_DEFINE_SYMBOL(int, __register_atfork, void (*Prepare)(), void (*Parent)(),
                 void (*Child)(), void *Module) {
  registerHandlers();
  releaseInto(&Registrations);
  const int Error = RW_REAL(__register_atfork)(Prepare, Parent, Child, Module);
  // The last to be registered prepares first.
  if (!Error)
    RW_REAL(__register_atfork)(acquireRegistrations, nullptr, nullptr, Module);
  return Error;
}

RW_MODEL(_Fork, forkWithoutHandlers)

RW_INTERCEPTOR(int, clone, int (*Routine)(void *), void *Stack, int Flags,
               void *Argument, void *ParentId, void *Tls, void *ChildId) {
  const auto Clone = [&](int (*Entry)(void *), void *Data) {
    return RW_REAL(clone)(Entry, Stack, Flags, Data, ParentId, Tls, ChildId);
  };
  if (!Routine || (Flags & CLONE_SETTLS) ||
      (Flags & (CLONE_VM | CLONE_VFORK)) == CLONE_VM)
    return Clone(Routine, Argument);
  if (Flags & CLONE_VM) {
    racewindowLendThread();
    const int Result = Clone(Routine, Argument);
    racewindowReclaimThread(0);
    return Result;
  }
  CloneStart Start{Routine, Argument};
  beforeFork();
  const int Result = Clone(runClone, &Start);
  afterForkInParent();
  return Result;
}

RW_DEFINE_SYMBOL(long, syscall, long Number, long A, long B, long C, long D,
                 long E, long F) {
  if (Number == SYS_futex)
    return withErrno(
        futex(pointerTo<uint32_t>(A), B, C, D, E, F, RW_CALLER_PC()));
  if (Number == SYS_sched_yield && isScheduled())
    return sched_yield();
  const bool Forks =
      Number == SYS_fork || (Number == SYS_clone && !(A & CLONE_VM) && !B);
  if (Forks)
    beforeFork();
  const long Result = rawSyscall(Number, A, B, C, D, E, F);
  if (Forks)
    Result ? afterForkInParent() : afterForkInChild();
  return withErrno(Result);
}

} // namespace racewindow
