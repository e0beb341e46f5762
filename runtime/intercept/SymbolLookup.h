// Finds library functions without dlsym, which takes the loader's lock, may
// allocate, and resets dlerror. These do none of that, so they work before
// start-up, inside the loader and in a signal handler.
#ifndef RACEWINDOW_INTERCEPT_SYMBOLLOOKUP_H
#define RACEWINDOW_INTERCEPT_SYMBOLLOOKUP_H

#include "support/Base.h"

namespace racewindow {

/// The first definition in a module loaded after the runtime, RTLD_LOCAL or
/// not, or 0. Of several versions it takes the one that a new link would get.
Address findNextSymbol(const char *Name);

/// The same, but stops the program if there is none.
[[gnu::cold]] Address requireNextSymbol(const char *Name);

/// The path of a module that comes before the runtime and defines \p Name, so
/// that our interceptor is never called: empty for the program, null if none.
const char *findModuleThatHides(const char *Name);

} // namespace racewindow

#endif
