// Runs code when a call ends, even by an exception, a cancellation or a
// longjmp. A destructor would need the C++ library, and would miss the longjmp.
#ifndef RACEWINDOW_INTERCEPT_CLEANUP_H
#define RACEWINDOW_INTERCEPT_CLEANUP_H

#include "support/Base.h"

namespace racewindow {

/// A reference to a callable that outlives it.
class Action {
public:
  template <typename Callable>
  Action(const Callable &Target) // NOLINT(google-explicit-constructor)
      : Function([](const void *Erased) {
          (*static_cast<const Callable *>(Erased))();
        }),
        Context(&Target) {}

  void (*Function)(const void *Context);
  const void *Context;
};

/// Calls \p Body, then \p Finally once, however \p Body ends.
void callWithCleanup(Action Body, Action Finally);

/// Runs the cleanups of the calls that a jump to this stack pointer leaves.
void runCleanupsBeforeJump(Address Target);

/// The innermost call in progress. Each stack has its own, so a switch of
/// stacks exchanges it.
struct Cleanup;
Cleanup *exchangeCleanups(Cleanup *Innermost);

} // namespace racewindow

#endif
