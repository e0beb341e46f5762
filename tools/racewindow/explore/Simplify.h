// What happens between finding a failure and showing it.
#ifndef RACEWINDOW_TOOLS_EXPLORE_SIMPLIFY_H
#define RACEWINDOW_TOOLS_EXPLORE_SIMPLIFY_H

#include "explore/Failure.h"
#include "explore/Runner.h"
#include "explore/search/Profile.h"

namespace racewindow::tool {

/// \p Found as it fails in a new process, with nothing else running, or empty
/// if it does not.
llvm::Expected<std::optional<Failure>> confirm(const Target &Program,
                                               const Failure &Found);

/// A schedule that fails in the same way with fewer preemptions or, after an
/// exhaustive search, with the fewest steps. Takes a few seconds at most.
Failure simplify(Runner &Pool, const Failure &Found, const Settings &Chosen,
                 bool MayFork);

} // namespace racewindow::tool

#endif
