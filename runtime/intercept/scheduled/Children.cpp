// Waiting for child processes, which run live. A child counts as done only once
// no thread can run, so that its speed does not change the schedule.
#include "intercept/Effects.h"
#include "intercept/scheduled/Waiting.h"
#include "schedule/Idle.h"
#include "schedule/state/State.h"
#include "support/Syscall.h"

#include <sys/resource.h>
#include <sys/wait.h>

namespace racewindow {
namespace {

using namespace scheduled;

struct ChildWait {
  idtype_t Type;
  id_t Id;
  int Options;
  mutable bool IsOver = false;
};

bool isOver(const void *Erased) {
  const ChildWait &For = *static_cast<const ChildWait *>(Erased);
  if (For.IsOver || !isAwaitingOutsideWorld())
    return For.IsOver;
  siginfo_t Found{};
  const long Error = rawSyscall(SYS_waitid, For.Type, For.Id, &Found,
                                For.Options | WNOHANG | WNOWAIT, 0);
  return For.IsOver = Error || Found.si_pid;
}

void awaitById(Call &C, idtype_t Type, id_t Id, void *, int Options) {
  if (!isScheduled())
    return;
  const ChildWait For{Type, Id, Options};
  Wait Next{.What = stepOn(StepKind::System, nullptr, C.caller()),
            .IsReady = Options & WNOHANG ? nullptr : isOver,
            .Context = &For,
            .Action = "waits for a child process",
            .EndsOn = Interruption::UnlessRestart,
            .IsExternal = isAlwaysExternal};
  Next.What.Name = "wait for a child";
  if (const int Error = errorOf(awaitOrCancel(Next)))
    fail(C, Error);
  noteHiddenEffect(0);
}

void awaitByPid(Call &C, pid_t Pid, void *, int Options) {
  const idtype_t Type = Pid == -1 ? P_ALL : Pid > 0 ? P_PID : P_PGID;
  awaitById(C, Type, Pid < 0 ? -Pid : Pid, nullptr, Options | WEXITED);
}

void awaitAny(Call &C) { awaitByPid(C, -1, nullptr, 0); }

void awaitAnyWith(Call &C, void *, int Options) {
  awaitByPid(C, -1, nullptr, Options);
}

/// Writes the object if the call has found a child.
template <size_t Index, typename T> void tells(Call &C) {
  if (C.run<pid_t>() > 0)
    writes<Index, T>(C);
}

} // namespace

RW_MODEL(wait, all<awaitAny, tells<0, int>>)
RW_MODEL(wait3, all<awaitAnyWith, tells<0, int>, tells<2, rusage>>)
RW_MODEL(waitpid, all<awaitByPid, tells<1, int>>)
RW_MODEL(wait4, all<awaitByPid, tells<1, int>, tells<3, rusage>>)
RW_MODEL(waitid, all<awaitById, fills<2, siginfo_t>>)

} // namespace racewindow
