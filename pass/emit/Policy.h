// Trades speed against code size: which probes are inline, and which call a
// stub.
#ifndef RACEWINDOW_PASS_EMIT_POLICY_H
#define RACEWINDOW_PASS_EMIT_POLICY_H

#include "emit/Probe.h"

#include "llvm/IR/PassManager.h"

namespace racewindow {

/// Takes all the optimized functions of a module, for they share one budget.
void chooseInlineProbes(llvm::MutableArrayRef<FunctionProbes> Functions,
                        llvm::FunctionAnalysisManager &Analyses);

} // namespace racewindow

#endif
