// Finds the instructions across which a check can be neither moved nor reused.
#ifndef RACEWINDOW_PASS_CHOOSE_SYNCHRONIZATION_H
#define RACEWINDOW_PASS_CHOOSE_SYNCHRONIZATION_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace racewindow {

/// Whether this is inline assembly that only computes, aligns code or hides a
/// value from the optimizer, as is common in hot loops.
bool isInertAssembly(const llvm::CallBase &Call);

class Synchronization {
public:
  /// Infers which of the module's functions neither synchronize nor free.
  explicit Synchronization(const llvm::Module &M);

  /// Whether \p I may synchronize, or begin or end an object's life.
  bool isBarrier(const llvm::Instruction &I) const;

  /// Whether what follows \p I may be checked before it: it is no barrier, and
  /// is sure to reach its successor.
  bool canCheckAhead(const llvm::Instruction &I) const;

private:
  llvm::SmallPtrSet<const llvm::Function *, 32> Quiet;
};

} // namespace racewindow

#endif
