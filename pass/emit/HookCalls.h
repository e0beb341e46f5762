// Rewrites the parts of a plan that are ordinary calls to the runtime.
#ifndef RACEWINDOW_PASS_EMIT_HOOKCALLS_H
#define RACEWINDOW_PASS_EMIT_HOOKCALLS_H

#include "choose/Plan.h"

namespace racewindow {

/// Leaves the control flow, and every instruction that a site names, in place.
void emitHookCalls(llvm::Function &F, const Plan &Chosen);

} // namespace racewindow

#endif
