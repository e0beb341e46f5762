// The miss hook of abi/Hooks.def, as C++ sees it. It adds nothing to the log,
// for the caller may hold the index in a register.
#ifndef RACEWINDOW_DETECT_MISS_H
#define RACEWINDOW_DETECT_MISS_H

#include "abi/Abi.h"
#include "support/Base.h"

namespace racewindow {

/// Checks a site that has been logged and whose gate is closed.
[[clang::preserve_most, gnu::visibility("default")]] void
handleMiss(Address At, abi::Site &Site) asm("__racewindow_miss");

/// The same for a miss that needs more than a look at granules. Miss.S has it.
[[clang::preserve_most, gnu::visibility("hidden")]] void
handleMissSlowly(Address At, abi::Site &Site) asm("racewindowMissSlowly");

/// What that calls, once it has saved the registers.
void checkMembers(Address At, abi::Site &Site) asm("racewindowCheckMembers");

} // namespace racewindow

#endif
