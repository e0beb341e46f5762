// Creating, joining, detaching and naming threads.
#include "detect/Stack.h"
#include "intercept/Cleanup.h"
#include "intercept/Deadline.h"
#include "intercept/scheduled/Scheduled.h"
#include "intercept/sync/Objects.h"
#include "intercept/threads/Signals.h"
#include "intercept/threads/SystemThread.h"
#include "schedule/Task.h"

#include <sys/prctl.h>

namespace racewindow {

RW_DECLARE_REAL(int, pthread_create, pthread_t *, const pthread_attr_t *,
                void *(*)(void *), void *);
RW_DECLARE_REAL(int, pthread_tryjoin_np, pthread_t, void **);
RW_DECLARE_REAL(int, pthread_clockjoin_np, pthread_t, void **, clockid_t,
                const timespec *);

namespace {

void *runThread(void *Announced) {
  SystemThread &Self = *static_cast<SystemThread *>(Announced);
  if (Self.Scheduled)
    startTask(*Self.Scheduled);
  beginThread(Self);
  if (Self.SignalMask)
    setSignalMask(*Self.SignalMask);
  return Self.Scheduled ? scheduled::runRoutine(Self)
                        : Self.Routine(Self.Argument);
}

bool isJoinable(const pthread_attr_t *Attributes) {
  int State = PTHREAD_CREATE_JOINABLE;
  if (Attributes)
    pthread_attr_getdetachstate(Attributes, &State);
  return State == PTHREAD_CREATE_JOINABLE;
}

bool setsSignalMask(const pthread_attr_t *Attributes) {
  sigset_t Unused;
  return Attributes && !pthread_attr_getsigmask_np(Attributes, &Unused);
}

/// The step that starts the thread.
int spawnThread(SystemThread &New, pthread_t *Handle,
                const pthread_attr_t *Attributes) {
  // A handler must not run on the new thread before it knows who it is.
  std::optional<uint64_t> Mask;
  if (hasSignalHandlers() && !setsSignalMask(Attributes))
    New.SignalMask = Mask = blockSignals();
  if (isScheduled())
    scheduled::announce(New);
  const int Error =
      RW_REAL(pthread_create)(Handle, Attributes, runThread, &New);
  if (isScheduled())
    scheduled::finishCreation(New, Error ? nullptr : Handle);
  if (Mask)
    setSignalMask(*Mask);
  return Error;
}

int start(pthread_t *Handle, const pthread_attr_t *Attributes,
          void *(*Routine)(void *), void *Argument, Pc Caller) {
  if (isPassingThrough())
    return RW_REAL(pthread_create)(Handle, Attributes, Routine, Argument);
  if (isScheduled())
    scheduled::point(StepKind::Create, nullptr, Caller);
  // libc stores the handle before the thread starts, so the thread may read it.
  Claims(Caller).write(Handle);
  SystemThread *New = nullptr;
  {
    const RuntimeScope Scope;
    New = &announceThread(
        createActor(CurrentActor, currentStack(shownSite(Caller))),
        isJoinable(Attributes));
  }
  New->Routine = Routine;
  New->Argument = Argument;
  const int Error = spawnThread(*New, Handle, Attributes);
  const RuntimeScope Scope;
  if (Error)
    cancelAnnouncement(*New);
  else
    listThread(*New, Handle);
  dropThread(*New);
  return Error;
}

int realJoin(pthread_t Handle, void **Result, Deadline Until) {
  if (Until.Is == Deadline::Type::Now)
    return RW_REAL(pthread_tryjoin_np)(Handle, Result);
  return RW_REAL(pthread_clockjoin_np)(Handle, Result, Until.Clock, Until.Time);
}

/// The step that blocks. \p Joined is null if the thread is unknown.
int awaitThread(SystemThread *Joined, pthread_t Handle, void **Result,
                Deadline Until, Pc Caller) {
  if (isScheduled() && Joined && Joined->IsJoinable) {
    const int Error = scheduled::awaitThread(Handle, Until, Caller);
    return Error ? Error : realJoin(Handle, Result, Deadline::never());
  }
  if (Joined && Joined->IsJoinable && Until.Is == Deadline::Type::Never &&
      Handle != pthread_self())
    startWaiting({Need::Type::EndOfThread, 0, Joined->Own}, Caller);
  return realJoin(Handle, Result, Until);
}

/// Before the real call, after which the handle may be another thread's.
SystemThread *lookUp(pthread_t Handle) {
  const RuntimeScope Scope;
  return findThread(Handle);
}

int join(pthread_t Handle, void **Result, Deadline Until, Pc Caller) {
  if (isPassingThrough())
    return realJoin(Handle, Result, Until);
  SystemThread *Joined = lookUp(Handle);
  int Error = ECANCELED;
  callWithCleanup(
      [&] { Error = awaitThread(Joined, Handle, Result, Until, Caller); },
      [&](Ending) {
        stopWaiting();
        if (!Joined)
          return;
        const RuntimeScope Scope;
        if (!Error) {
          joinActor(*CurrentActor, *Joined->Own);
          noteUnjoinable(*Joined);
        }
        dropThread(*Joined);
      });
  if (!Error)
    Claims(Caller).write(Result);
  return Error;
}

void detach(Call &C, pthread_t Handle) {
  SystemThread *Detached = lookUp(Handle);
  const int Error = C.run<int>();
  if (!Detached)
    return;
  const RuntimeScope Scope;
  if (!Error)
    noteUnjoinable(*Detached);
  dropThread(*Detached);
}

void name(Call &C, pthread_t Handle, const char *Name) {
  if (C.run<int>())
    return;
  const RuntimeScope Scope;
  if (SystemThread *Named = findThread(Handle)) {
    nameThread(*Named->Own->Self, Name);
    dropThread(*Named);
  }
}

void controlProcess(Call &C, int Option, const char *Name) {
  if (Option != PR_SET_NAME || C.run<int>())
    return;
  // The kernel takes 15 characters and needs no terminator.
  char Terminated[16] = {};
  std::copy_n(Name, stringLength(Name, sizeof(Terminated) - 1), Terminated);
  const RuntimeScope Scope;
  nameThread(Scope.thread(), Terminated);
}

/// Gives reports the program's line, in place of one in libstdc++.
void callThroughLibrary(Call &C) {
  const Pc Outer = std::exchange(OnBehalfOf, C.site());
  callWithCleanup([&] { C.run(); }, [&](Ending) { OnBehalfOf = Outer; });
}

} // namespace

RW_DEFINE_SYMBOL(int, pthread_create, pthread_t *Handle,
                 const pthread_attr_t *Attributes, void *(*Routine)(void *),
                 void *Argument) {
  return start(Handle, Attributes, Routine, Argument, RW_CALLER_PC());
}

// The routine returns an int, in the low half of the same register.
RW_DEFINE_SYMBOL(int, thrd_create, pthread_t *Handle, void *(*Routine)(void *),
                 void *Argument) {
  return toC11Result(start(Handle, nullptr, Routine, Argument, RW_CALLER_PC()));
}

RW_DEFINE_SYMBOL(int, pthread_join, pthread_t Handle, void **Result) {
  return join(Handle, Result, Deadline::never(), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, pthread_tryjoin_np, pthread_t Handle, void **Result) {
  return join(Handle, Result, Deadline::now(), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, pthread_timedjoin_np, pthread_t Handle, void **Result,
                 const timespec *Time) {
  return join(Handle, Result, Deadline::at(Time), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, pthread_clockjoin_np, pthread_t Handle, void **Result,
                 clockid_t Clock, const timespec *Time) {
  return join(Handle, Result, Deadline::at(Clock, Time), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, thrd_join, pthread_t Handle, int *Result) {
  void *Wide = nullptr;
  const int Error = join(Handle, &Wide, Deadline::never(), RW_CALLER_PC());
  if (Result && !Error) {
    Claims(RW_CALLER_PC()).write(Result);
    *Result = static_cast<int>(addressOf(Wide));
  }
  return toC11Result(Error);
}

RW_MODEL(pthread_detach, detach)
RW_MODEL(thrd_detach, detach)
RW_MODEL(pthread_setname_np, name)
RW_MODEL(prctl, controlProcess)

// std::thread's constructor and join.
RW_CLAIMS(
    _ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE,
    callThroughLibrary)
RW_CLAIMS(_ZNSt6thread4joinEv, callThroughLibrary)

} // namespace racewindow
