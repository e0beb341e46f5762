// Exit handlers, and the exit status on every way out of the process.
#include "intercept/Annotate.h"
#include "intercept/Call.h"
#include "report/Report.h"
#include "schedule/Findings.h"
#include "window/Live.h"

#include <cstdio>
#include <cstdlib>

namespace racewindow {

RW_DECLARE_REAL(int, on_exit, void (*)(int, void *), void *);
RW_DECLARE_REAL(int, __cxa_at_quick_exit, void (*)(void *), void *);

static int finalStatus(int Status) {
  if (isScheduled())
    reachExit(Status);
  const RuntimeScope Scope;
  flushWindow();
  return exitStatus(Status);
}

RW_INTERCEPTOR(void, _exit, int Status) {
  RW_REAL(_exit)(isPassingThrough() ? Status : finalStatus(Status));
}
RW_INTERCEPTOR_ALIAS(_Exit, _exit);

namespace {

/// libc's lock orders a handler's registration before its run, which matters
/// for a static local that one thread constructs and another destroys.
struct Handler {
  Address Function;
  void *Argument;
  SyncClock Registered;
};

Handler *wrapHandler(Address Function, void *Argument) {
  const RuntimeScope Scope;
  auto *New = create<Handler>(Function, Argument, SyncClock());
  New->Registered.release(Scope.thread());
  return New;
}

std::pair<Address, void *> unwrapHandler(void *Erased) {
  auto *Due = static_cast<Handler *>(Erased);
  const std::pair Unwrapped(Due->Function, Due->Argument);
  annotate([&](Actor &A) {
    Due->Registered.acquire(*A.Self);
    destroy(Due);
  });
  return Unwrapped;
}

void runHandler(void *Erased) {
  const auto [Function, Argument] = unwrapHandler(Erased);
  pointerTo<void(void *)>(Function)(Argument);
}

void runStatusHandler(int Status, void *Erased) {
  const auto [Function, Argument] = unwrapHandler(Erased);
  pointerTo<void(int, void *)>(Function)(Status, Argument);
}

template <auto Runner>
void addHandler(Call &C, Address Function, void *Argument) {
  if (!C.isChecked() && !isInstrumented(Function))
    return;
  C.replaceArgument(0, Runner);
  C.replaceArgument(1, wrapHandler(Function, Argument));
}

/// Quick-exit handlers take no argument, so they share one clock.
int QuickExitStatus;

void addQuickHandler(Call &) { releaseInto(&QuickExitStatus); }

void startQuickExit(Call &, int Status) {
  acquireFrom(&QuickExitStatus);
  QuickExitStatus = Status;
}

void finishQuickExit(void *) { intercept__exit(QuickExitStatus); }

void finishExit(int Status, void *) {
  // This is the flush that exit does next. It may run the program's callbacks.
  fcloseall();
  // glibc lets a handler call exit: it goes on with the rest, and the new
  // status.
  if (const int Final = finalStatus(Status); Final != Status)
    exit(Final);
}

// Libraries start before libc registers the handler that runs all destructors,
// so these come last.
[[gnu::constructor]] void watchExits() {
  RW_REAL(on_exit)(finishExit, nullptr);
  RW_REAL(__cxa_at_quick_exit)(finishQuickExit, nullptr);
}

} // namespace

RW_MODEL(__cxa_atexit, addHandler<runHandler>)
RW_MODEL(on_exit, addHandler<runStatusHandler>)
RW_MODEL(__cxa_at_quick_exit, addQuickHandler)
RW_MODEL(quick_exit, startQuickExit)

} // namespace racewindow
