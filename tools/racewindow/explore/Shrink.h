#ifndef RACEWINDOW_TOOLS_EXPLORE_SHRINK_H
#define RACEWINDOW_TOOLS_EXPLORE_SHRINK_H

#include "explore/Failure.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace racewindow::tool {

/// What came of running a script leniently.
struct Attempt {
  /// The schedule that really ran, if it failed in the same way.
  std::optional<Failure> Found;
  bool IsLast = false;
};

/// Rearranges a failing schedule, a stretch of one thread at a time, for as
/// long as that makes it simpler and it still fails.
Failure shrink(Failure Found,
               llvm::function_ref<Attempt(std::vector<Choice>)> Try);

} // namespace racewindow::tool

#endif
