// Lists, in order, all that a block does to the log.
#ifndef RACEWINDOW_PASS_EMIT_STEPS_H
#define RACEWINDOW_PASS_EMIT_STEPS_H

#include "emit/Probe.h"

namespace racewindow {

/// Whether \p I may run instrumented code or enter the runtime.
bool mayUseLog(const llvm::Instruction &I);

/// A probe or, if there is none, an instruction that may use the log.
struct Step {
  llvm::Instruction *At;
  const Probe *Emitted;
};

using StepsByBlock =
    llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<Step, 2>>;

StepsByBlock listSteps(llvm::Function &F, llvm::ArrayRef<Probe> Probes);

} // namespace racewindow

#endif
