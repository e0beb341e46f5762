#include "intercept/threads/Signals.h"

#include "intercept/Annotate.h"
#include "intercept/Call.h"
#include "intercept/Cleanup.h"
#include "intercept/io/Channels.h"
#include "intercept/scheduled/Scheduled.h"
#include "intercept/threads/SystemThread.h"
#include "report/SignalMask.h"
#include "schedule/Crash.h"

#include <cerrno>

namespace racewindow {

using SignalAction = struct sigaction;
RW_DECLARE_REAL(int, sigaction, int, const SignalAction *, SignalAction *);

namespace {

/// The program's handler, with the flags that the kernel is not told. It is one
/// word, so that a signal never finds half of it.
struct alignas(8) Handler {
  uint64_t Function : 62;
  uint64_t TakesInfo : 1;
  uint64_t RunsOnce : 1;
};

SpinLock HandlersLock;
Handler Handlers[NSIG];
bool HasHandlers;

/// Only their addresses are used: to name what installing a signal's handler
/// releases, and what sending the signal does.
char Installed[NSIG];
char Sent[NSIG];

/// Signals for which siginterrupt has turned restarting off.
uint64_t Interrupting;

RW_THREAD_LOCAL uint64_t Deferred;

constexpr bool isSignal(int Signal) { return Signal > 0 && Signal < NSIG; }

uint64_t changeMask(int How, uint64_t Mask) {
  uint64_t Old = 0;
  rawSyscall(SYS_rt_sigprocmask, How, &Mask, &Old, sizeof(Mask));
  return Old;
}

Handler loadHandler(int Signal) {
  Handler Found;
  __atomic_load(&Handlers[Signal], &Found, __ATOMIC_ACQUIRE);
  return Found;
}

void storeHandler(int Signal, Handler New) {
  __atomic_store(&Handlers[Signal], &New, __ATOMIC_RELEASE);
}

/// Whether returning from the handler would only raise the signal again.
bool cannotWait(int Signal, const siginfo_t &Info) {
  constexpr uint64_t Faults = signalBit(SIGSEGV) | signalBit(SIGBUS) |
                              signalBit(SIGILL) | signalBit(SIGFPE) |
                              signalBit(SIGTRAP) | signalBit(SIGSYS);
  return (Faults & signalBit(Signal)) && Info.si_code > 0;
}

/// What the interrupted code had asked to go unseen, which a handler does not
/// inherit.
struct Blindness {
  uint32_t Accesses = 0;
  uint32_t Sync = 0;
  uint32_t InsideAnnotatedLock = 0;
  Pc LibraryCaller = 0;
};

Blindness exchangeBlindness(Thread &T, Blindness New) {
  const uint32_t Accesses = T.IgnoredAccesses;
  while (T.IgnoredAccesses != New.Accesses)
    ignoreAccesses(T, T.IgnoredAccesses < New.Accesses ? 1 : -1);
  return {
      Accesses, std::exchange(T.IgnoredSync, New.Sync),
      std::exchange(CurrentActor->InsideAnnotatedLock, New.InsideAnnotatedLock),
      std::exchange(OnBehalfOf, New.LibraryCaller)};
}

void runHandler(int Signal, Action Body) {
  Blindness Outer;
  enterSignalHandler();
  {
    const RuntimeScope Scope;
    Outer = exchangeBlindness(Scope.thread(), {});
    acquire(Scope.thread(), addressOf(&Installed[Signal]));
  }
  callWithCleanup(Body, [&](Ending How) {
    {
      const RuntimeScope Scope;
      exchangeBlindness(Scope.thread(), Outer);
      if (How == Ending::Unwound)
        endWait(*CurrentActor);
    }
    leaveSignalHandler(How == Ending::Unwound);
  });
}

/// The runtime faulted on a pointer of the program's, as in an atomic operation
/// that it does with the variable's object locked. A handler that jumps away
/// takes the thread out of the runtime for good.
void runFaultHandler(Address Fault, Action Body) {
  callWithCleanup(Body, [&](Ending How) {
    if (How == Ending::Returned)
      return;
    SyncObject *Object = findSync(Fault);
    if (Object && loadShared(Object->Sequence) % 2)
      Object->unlock();
    ThisHost.Busy = 0;
  });
}

void onSignal(int Signal, siginfo_t *Info, void *Context) {
  if (deferIfInRuntime(Signal, Info, Context))
    return;
  const Handler Program = loadHandler(Signal);
  if (Program.RunsOnce)
    restoreDefaultAction(Signal);
  const auto Body = [&] {
    pointerTo<void(int, siginfo_t *, void *)>(Program.Function)(Signal, Info,
                                                                Context);
  };
  if (IsUnseen) {
    Body();
  } else if (!isPassingThrough()) {
    runHandler(Signal, Body);
  } else {
    runFaultHandler(addressOf(Info->si_addr), Body);
  }
}

void showProgramsHandler(SignalAction &Old, Handler Program) {
  if (Old.sa_sigaction != onSignal)
    return;
  Old.sa_handler = pointerTo<void(int)>(Program.Function);
  Old.sa_flags &= Program.TakesInfo ? ~0 : ~SA_SIGINFO;
  Old.sa_flags |= Program.RunsOnce ? static_cast<int>(SA_RESETHAND) : 0;
}

int install(int Signal, SignalAction New, SignalAction &Old, Handler &Before) {
  const RuntimeScope Scope;
  const Guard Hold(HandlersLock);
  Before = loadHandler(Signal);
  release(Scope.thread(), addressOf(&Installed[Signal]));
  storeShared(HasHandlers, true);
  storeHandler(Signal, {reinterpret_cast<Address>(New.sa_handler),
                        (New.sa_flags & SA_SIGINFO) != 0,
                        (New.sa_flags & SA_RESETHAND) != 0});
  // A deferred signal must still find its handler.
  New.sa_flags = (New.sa_flags | SA_SIGINFO) & static_cast<int>(~SA_RESETHAND);
  New.sa_sigaction = onSignal;
  const int Result = RW_REAL(sigaction)(Signal, &New, &Old);
  if (Result)
    storeHandler(Signal, Before);
  return Result;
}

int changeAction(int Signal, const SignalAction *New, SignalAction *Old) {
  if (!isSignal(Signal))
    return RW_REAL(sigaction)(Signal, New, Old);
  const bool IsHandler = New && New->sa_handler != SIG_DFL &&
                         New->sa_handler != SIG_IGN &&
                         New->sa_sigaction != onSignal;
  const bool IsDefault = New && New->sa_handler == SIG_DFL;
  SignalAction Previous{};
  Handler Before = loadHandler(Signal);
  const int Result = IsHandler && !isPassingThrough()
                         ? install(Signal, *New, Previous, Before)
                         : RW_REAL(sigaction)(Signal, New, &Previous);
  showProgramsHandler(Previous, Before);
  hideCrashHandler(Signal, Previous);
  if (IsDefault && !Result && !isPassingThrough())
    catchCrashAgain(Signal);
  if (Old && !Result)
    *Old = Previous;
  return Result;
}

sighandler_t changeHandler(int Signal, sighandler_t Function, unsigned Flags) {
  if (Function == SIG_ERR) {
    errno = EINVAL;
    return SIG_ERR;
  }
  SignalAction Both{};
  Both.sa_handler = Function;
  Both.sa_flags = static_cast<int>(Flags);
  return changeAction(Signal, &Both, &Both) ? SIG_ERR : Both.sa_handler;
}

/// For the obsolete sigset, which also changes the mask.
void installThroughLibc(Call &C, int Signal) {
  SignalAction Before{};
  SignalAction After{};
  if (changeAction(Signal, nullptr, &Before))
    return;
  if (const auto Old = C.run<sighandler_t>(); Old != SIG_HOLD && Old != SIG_ERR)
    C.answer(Before.sa_handler);
  changeAction(Signal, nullptr, &After);
  changeAction(Signal, &After, nullptr);
}

void changeStack(Call &C, const stack_t *New, stack_t *Old) {
  C.read(New);
  if (C.run<int>() || !Old)
    return;
  C.write(Old);
  hideCrashStack(*Old);
}

void setInterrupting(Call & /*C*/, int Signal, int Interrupts) {
  if (isSignal(Signal) && Interrupts)
    __atomic_or_fetch(&Interrupting, signalBit(Signal), __ATOMIC_RELAXED);
  else if (isSignal(Signal))
    __atomic_and_fetch(&Interrupting, ~signalBit(Signal), __ATOMIC_RELAXED);
}

/// The signal is the argument at \p Index.
template <size_t Index> void sends(Call &C) {
  const int Signal = C.argument<int>(Index);
  if (!isSignal(Signal))
    return;
  releaseInto(&Sent[Signal]);
  sendInto(SignalChannel);
}

// A thread that takes a signal by waiting for it is handed a message. A handler
// gets no such edge, for it would pass to the code that it interrupted.
void noteTaken(int Signal) {
  if (isSignal(Signal))
    acquireFrom(&Sent[Signal]);
}

void takeIntoArgument(Call &C, void * /*Set*/, const int *Signal) {
  if (C.run<int>())
    return;
  noteTaken(*Signal);
  C.write(Signal);
}

void takeAsResult(Call &C) { noteTaken(C.run<int>()); }

} // namespace

// The kernel delivers it again, on the right stack and with the right mask,
// once it is unblocked.
bool deferIfInRuntime(int Signal, siginfo_t *Info, void *Context) {
  if (!isPassingThrough() || IsUnseen || cannotWait(Signal, *Info))
    return false;
  changeMask(SIG_BLOCK, signalBit(Signal));
  static_cast<ucontext_t *>(Context)->uc_sigmask.__val[0] |= signalBit(Signal);
  rawSyscall(SYS_rt_tgsigqueueinfo, rawSyscall(SYS_getpid),
             rawSyscall(SYS_gettid), Signal, Info);
  __atomic_or_fetch(&Deferred, signalBit(Signal), __ATOMIC_RELAXED);
  ThisHost.HasDeferredSignal = true;
  return true;
}

bool hasSignalHandlers() { return loadShared(HasHandlers); }

void deliverDeferredSignals() {
  changeMask(SIG_UNBLOCK, __atomic_exchange_n(&Deferred, 0, __ATOMIC_RELAXED));
}

uint64_t blockSignals() {
  return changeMask(SIG_BLOCK,
                    ~(signalBit(CancelSignal) | signalBit(SetIdSignal)));
}

void setSignalMask(uint64_t Mask) { changeMask(SIG_SETMASK, Mask); }

RW_DEFINE_SYMBOL(int, sigaction, int Signal, const SignalAction *New,
                 SignalAction *Old) {
  const Claims By(RW_CALLER_PC());
  By.read(New);
  By.write(Old);
  return changeAction(Signal, New, Old);
}

RW_DEFINE_SYMBOL(sighandler_t, signal, int Signal, sighandler_t Function) {
  const bool Interrupts =
      isSignal(Signal) && (loadShared(Interrupting) & signalBit(Signal));
  return changeHandler(Signal, Function, Interrupts ? 0 : SA_RESTART);
}

// What `signal` means in a strict ISO C build.
RW_DEFINE_SYMBOL(sighandler_t, __sysv_signal, int Signal,
                 sighandler_t Function) {
  return changeHandler(Signal, Function, SA_RESETHAND | SA_NODEFER);
}

RW_INTERCEPTOR_ALIAS(__sigaction, sigaction);
RW_INTERCEPTOR_ALIAS(bsd_signal, signal);
RW_INTERCEPTOR_ALIAS(ssignal, signal);
RW_INTERCEPTOR_ALIAS(sysv_signal, __sysv_signal);

using namespace scheduled;
RW_MODEL(sigset, installThroughLibc)
RW_MODEL(sigaltstack, changeStack)
RW_MODEL(siginterrupt, setInterrupting)
RW_MODEL(kill, all<ifScheduled<signalProcess>, sends<1>>)
RW_MODEL(sigqueue, all<ifScheduled<signalProcess>, sends<1>>)
RW_MODEL(pthread_kill, all<ifScheduled<signalThread>, sends<1>>)
RW_MODEL(pthread_sigqueue, all<ifScheduled<signalThread>, sends<1>>)
RW_MODEL(killpg, sends<1>)
RW_MODEL(tgkill, sends<2>)
RW_MODEL(sigwait, all<awaitsSignal<SignalWait::IntoArgument>, takeIntoArgument>)
RW_MODEL(sigwaitinfo, all<awaitsSignal<SignalWait::WithInfo>, takeAsResult>)
RW_MODEL(sigtimedwait, all<awaitsSignal<SignalWait::Timed>, takeAsResult>)

} // namespace racewindow
