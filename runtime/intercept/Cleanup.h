// Runs code when a call ends, even by an exception, a cancellation or a
// longjmp. A destructor would need the C++ library, and would miss the longjmp.
#ifndef RACEWINDOW_INTERCEPT_CLEANUP_H
#define RACEWINDOW_INTERCEPT_CLEANUP_H

#include "support/Base.h"
#include "support/CallableRef.h"

namespace racewindow {

using Action = CallableRef<>;
enum class Ending : uint8_t { Returned, Unwound };

/// Calls \p Body, then \p Finally once, however \p Body ends.
void callWithCleanup(Action Body, CallableRef<Ending> Finally);

/// Runs the cleanups of the calls that a jump to this stack pointer leaves.
void runCleanupsBeforeJump(Address Target);

/// The innermost call in progress. Each stack has its own, so a switch of
/// stacks exchanges it.
struct Cleanup;
Cleanup *exchangeCleanups(Cleanup *Innermost);

} // namespace racewindow

#endif
