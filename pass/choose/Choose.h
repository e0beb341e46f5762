// Decides what a function checks, and where.
#ifndef RACEWINDOW_PASS_CHOOSE_CHOOSE_H
#define RACEWINDOW_PASS_CHOOSE_CHOOSE_H

#include "choose/Plan.h"
#include "choose/Privacy.h"
#include "choose/Synchronization.h"

#include "llvm/IR/PassManager.h"

namespace racewindow {

/// Unless \p MayMerge, each access is checked by itself where it happens. May
/// add preheaders and address computations, but no check.
Plan chooseChecks(llvm::Function &F, bool MayMerge, Privacy &Private,
                  const Synchronization &Sync,
                  llvm::FunctionAnalysisManager &Analyses);

} // namespace racewindow

#endif
