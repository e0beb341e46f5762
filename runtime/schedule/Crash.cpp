#include "schedule/Crash.h"

#include "report/SignalMask.h"
#include "schedule/Findings.h"
#include "schedule/Session.h"
#include "support/Text.h"

#include <cstring>
#include <unwind.h>

namespace racewindow {
namespace {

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
  struct sigaction Action{};
  Action.sa_sigaction = onCrash;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int Signal :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGPIPE}) {
    struct sigaction Before{};
    sigaction(Signal, nullptr, &Before);
    // A handler for the signal under test would make it arrive earlier.
    if (Before.sa_handler == SIG_DFL && Signal != plan().Model.Signal)
      sigaction(Signal, &Action, nullptr);
  }
}

void prepareThreadForCrash() {
  constexpr size_t Size = size_t{256} << 10;
  if (!plan().PrintsReport)
    return;
  const stack_t Spare{mapMemory(Size), 0, Size};
  rawSyscall(SYS_sigaltstack, &Spare, 0);
}

} // namespace racewindow
