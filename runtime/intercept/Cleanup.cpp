#include "intercept/Cleanup.h"

#include <unwind.h>
#include <utility>

namespace racewindow {

struct Cleanup {
  CallableRef<Ending> Finally;
  Cleanup *Outer = nullptr;
  bool HasRun = false;
};

static RW_THREAD_LOCAL Cleanup *Innermost;

// Not inlined, because a fiber may come back on another thread, where the
// address of a thread-local variable is another.
[[gnu::noinline]] Cleanup *exchangeCleanups(Cleanup *New) {
  return std::exchange(Innermost, New);
}

static void finish(Cleanup &Pending, Ending How) {
  exchangeCleanups(Pending.Outer);
  if (!std::exchange(Pending.HasRun, true))
    Pending.Finally.Function(Pending.Finally.Context, How);
}

extern "C" {

/// Calls the function from a frame whose personality routine is the one below.
void racewindowCallUnwindably(const void *Context,
                              void (*Function)(const void *));

_Unwind_Reason_Code racewindowPersonality(int /*Version*/,
                                          _Unwind_Action Actions) {
  if ((Actions & _UA_CLEANUP_PHASE) && Innermost)
    finish(*Innermost, Ending::Unwound);
  return _URC_CONTINUE_UNWIND;
}
}

void callWithCleanup(Action Body, CallableRef<Ending> Finally) {
  Cleanup Pending{Finally, Innermost};
  compilerBarrier();
  Innermost = &Pending;
  racewindowCallUnwindably(Body.Context, Body.Function);
  finish(Pending, Ending::Returned);
}

// A call that is still in progress at the target lies above it on the same
// stack. Signal handlers may have a stack of their own, above or below.
void runCleanupsBeforeJump(Address Target) {
  const Address Here = addressOf(__builtin_frame_address(0));
  while (Innermost) {
    const Address Frame = addressOf(Innermost);
    if (Target < Frame && (Target >= Here || Frame < Here))
      return;
    finish(*Innermost, Ending::Unwound);
  }
}

} // namespace racewindow
