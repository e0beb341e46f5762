// Tells the program's instrumented code from prebuilt libraries. A library may
// synchronize in ways that nothing here can see, so what it reads, writes and
// frees through an intercepted function is not held against it.
#ifndef RACEWINDOW_INTERCEPT_MODULES_H
#define RACEWINDOW_INTERCEPT_MODULES_H

#include "support/Base.h"

namespace racewindow {

/// The span of a loaded executable or shared library.
struct Module {
  Address Start = 0;
  Address End = 0;

  bool contains(Address At) const { return At - Start < End - Start; }
};

/// Empty if \p At is in none.
Module moduleAt(Address At);

/// How many calls of dlopen and dlclose this thread is inside.
[[gnu::visibility("hidden")]] extern RW_THREAD_LOCAL unsigned LoaderDepth;

/// Called as the module around \p Inside starts, before any of its code.
void addInstrumentedModule(Pc Inside);

/// Drops the instrumented modules that are no longer loaded.
void pruneInstrumentedModules();

bool isInstrumented(Address At);

/// Recent answers of isProgramCall: twice the address, plus one for yes.
constexpr size_t CallCacheSize = 4096;
[[gnu::visibility("hidden")]] extern uint64_t CallCache[CallCacheSize];

[[gnu::cold]] bool classifyCall(Pc Caller);

/// Whether the program made the call that returns to \p Caller.
RW_INLINE bool isProgramCall(Pc Caller) {
  const uint64_t Known = loadShared(CallCache[Caller % CallCacheSize]);
  if (Known / 2 == Caller) [[likely]]
    return Known & 1;
  return classifyCall(Caller);
}

} // namespace racewindow

#endif
