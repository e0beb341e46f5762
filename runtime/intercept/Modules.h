// Tells the program's instrumented code from prebuilt libraries. A library may
// synchronize in ways that nothing here can see, so what it reads, writes and
// frees through an intercepted function is not held against it.
#ifndef RACEWINDOW_INTERCEPT_MODULES_H
#define RACEWINDOW_INTERCEPT_MODULES_H

#include "abi/Abi.h"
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

/// Recent answers by page of code: twice its number, plus one if instrumented.
constexpr size_t CodePageCacheSize = 2048;
[[gnu::visibility("hidden")]] extern uint64_t CodePageCache[CodePageCacheSize];

[[gnu::cold]] bool classifyCode(Pc At);

RW_INLINE bool isInstrumented(Pc At) {
  const uint64_t Page = At >> abi::PageShift;
  const uint64_t Known = loadShared(CodePageCache[Page % CodePageCacheSize]);
  if (Known / 2 == Page) [[likely]]
    return Known & 1;
  return classifyCode(At);
}

} // namespace racewindow

#endif
