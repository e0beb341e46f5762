// Finds memory that cannot take part in a race.
#ifndef RACEWINDOW_PASS_CHOOSE_PRIVACY_H
#define RACEWINDOW_PASS_CHOOSE_PRIVACY_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

namespace racewindow {

class Privacy {
public:
  /// False if the memory is constant, belongs to the compiler, or is out of
  /// every other thread's reach.
  bool needsCheck(const llvm::Value *Pointer, bool IsWrite);

private:
  bool isPrivate(const llvm::Value *Object);
  bool computeIsPrivate(const llvm::Value *Object);
  bool receivesOnlyPrivate(const llvm::Argument &Parameter);

  llvm::DenseMap<const llvm::Value *, bool> Known;
};

/// Whether the front end tagged this load or store as one of a vtable pointer.
bool hasVptrTag(const llvm::Instruction &I);

} // namespace racewindow

#endif
