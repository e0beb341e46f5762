// Prepares the optimizer, which runs before the instrumentation. Above all it
// must add no access that the program does not make.
#ifndef RACEWINDOW_PASS_OPTIMIZERGUARDS_H
#define RACEWINDOW_PASS_OPTIMIZERGUARDS_H

#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/PassManager.h"

namespace racewindow {

/// Sets sanitize_thread on the functions to check, unless the front end has
/// chosen them. The attribute also stops most speculation of loads.
struct MarkFunctionsPass : llvm::PassInfoMixin<MarkFunctionsPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &Analyses);
  static bool isRequired() { return true; }
};

/// Turns off the transformations that add loads despite the attribute, and sets
/// the other options of LLVM that the instrumentation needs.
void restrainOptimizer(llvm::PassInstrumentationCallbacks *Callbacks);

} // namespace racewindow

#endif
