#include "schedule/Crash.h"

#include "report/SignalMask.h"
#include "schedule/Findings.h"
#include "schedule/Session.h"
#include "support/Text.h"

#include <cstring>
#include <unwind.h>

namespace racewindow {
namespace {

/// The signals that are caught whenever they have their default action.
uint64_t Caught;

/// The flags and the mask that came with that action.
struct sigaction Replaced[NSIG];

RW_THREAD_LOCAL void *SpareStack;

struct Walk {
  Pc Fault;
  Vector<Pc> Frames;
};

// The program's own record of its frames would miss those inside libraries, and
// with them the line that called abort.
StackId unwindFrom(Pc Fault) {
  Walk Stack{Fault, {}};
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Erased) {
        constexpr size_t MostFrames = 64;
        auto &[From, Frames] = *static_cast<Walk *>(Erased);
        const Pc At = _Unwind_GetIP(Frame);
        if (At && (!Frames.empty() || At == From))
          Frames.push(Frames.empty() ? At + 1 : At);
        return Frames.size() < MostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &Stack);
  if (Stack.Frames.empty())
    Stack.Frames.push(Fault + 1);
  StackId Chain = EmptyChain;
  for (size_t I = Stack.Frames.size(); I--;)
    Chain = extendChain(Chain, Stack.Frames[I]);
  return Chain;
}

void onCrash(int Signal, siginfo_t *Info, void *Context) {
  restoreDefaultAction(Signal);
  if (!ThisTask) {
    rawSyscall(SYS_tgkill, rawSyscall(SYS_getpid), rawSyscall(SYS_gettid),
               Signal);
    return;
  }
  const RuntimeScope Scope;
  Text Detail;
  Detail << "SIG" << sigabbrev_np(Signal);
  if ((Signal == SIGSEGV || Signal == SIGBUS) && Info->si_code > 0)
    Detail << " on address " << Hex{addressOf(Info->si_addr)};
  Finding Found;
  Found.Kind = FindingKind::Crash;
  Found.Detail = Detail.terminated();
  const Pc Fault =
      static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
  Found.Events.push(currentEvent(unwindFrom(Fault), "crashes"));
  reportAndEnd(Found);
}

} // namespace

void catchCrashes() {
  if (!plan().PrintsReport)
    return;
  for (const int Signal :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGPIPE}) {
    // A handler for the signal under test would make it arrive earlier.
    if (Signal == plan().Model.Signal)
      continue;
    Caught |= signalBit(Signal);
    struct sigaction Before{};
    sigaction(Signal, nullptr, &Before);
    if (Before.sa_handler == SIG_DFL)
      catchCrashAgain(Signal);
  }
}

void catchCrashAgain(int Signal) {
  if (!(Caught & signalBit(Signal)))
    return;
  const RuntimeScope PassThrough;
  struct sigaction Action{};
  Action.sa_sigaction = onCrash;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(Signal, &Action, &Replaced[Signal]);
}

void hideCrashHandler(int Signal, struct sigaction &Shown) {
  if (Shown.sa_sigaction == onCrash)
    Shown = Replaced[Signal];
}

void hideCrashStack(stack_t &Shown) {
  if (SpareStack && Shown.ss_sp == SpareStack)
    Shown = {nullptr, SS_DISABLE, 0};
}

void prepareThreadForCrash() {
  constexpr size_t Size = size_t{256} << 10;
  if (!plan().PrintsReport)
    return;
  SpareStack = mapMemory(Size);
  const stack_t Spare{SpareStack, 0, Size};
  rawSyscall(SYS_sigaltstack, &Spare, 0);
}

} // namespace racewindow
