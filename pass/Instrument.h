// The pass: for each function, chooses what to check and then rewrites it.
#ifndef RACEWINDOW_PASS_INSTRUMENT_H
#define RACEWINDOW_PASS_INSTRUMENT_H

#include "llvm/IR/PassManager.h"

namespace racewindow {

class InstrumentPass : public llvm::PassInfoMixin<InstrumentPass> {
public:
  explicit InstrumentPass(bool Optimize) : Optimize(Optimize) {}

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &Analyses) const;
  static bool isRequired() { return true; }

private:
  bool Optimize;
};

} // namespace racewindow

#endif
