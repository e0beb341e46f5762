// Emits a function's probes, and threads the state through the inline ones.
#ifndef RACEWINDOW_PASS_EMIT_WEAVER_H
#define RACEWINDOW_PASS_EMIT_WEAVER_H

#include "emit/Probe.h"

#include "llvm/IR/PassManager.h"

namespace racewindow {

/// Leaves the control flow alone.
void weaveProbes(llvm::Function &F, llvm::ArrayRef<Probe> Probes,
                 llvm::FunctionAnalysisManager &Analyses);

/// Whether \p I may run instrumented code or enter the runtime.
bool mayUseLog(const llvm::Instruction &I);

} // namespace racewindow

#endif
