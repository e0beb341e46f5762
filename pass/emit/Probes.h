// Places the checks and frame updates of a function.
#ifndef RACEWINDOW_PASS_EMIT_PROBES_H
#define RACEWINDOW_PASS_EMIT_PROBES_H

#include "choose/Plan.h"

#include "llvm/IR/PassManager.h"

namespace racewindow {

/// Comes after every call has been added. Leaves the control flow alone.
void emitProbes(llvm::Function &F, const Plan &Chosen, bool Optimize,
                llvm::FunctionAnalysisManager &Analyses);

} // namespace racewindow

#endif
