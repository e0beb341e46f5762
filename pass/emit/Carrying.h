// Decides where the state stays in registers from one block to the next.
#ifndef RACEWINDOW_PASS_EMIT_CARRYING_H
#define RACEWINDOW_PASS_EMIT_CARRYING_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"

namespace racewindow {

/// What a block does to the registers.
enum class Touch : uint8_t { None, Use, Clobber };

struct BlockTouches {
  Touch First = Touch::None;
  Touch Last = Touch::None;
  bool EndsInCall = false;
};

using TouchesByBlock = llvm::DenseMap<const llvm::BasicBlock *, BlockTouches>;

/// The blocks that receive the registers from all their predecessors, because
/// they will be used, and most paths have them at no cost. The other
/// predecessors must load them.
llvm::DenseSet<const llvm::BasicBlock *>
findReceivers(const llvm::Function &F, const TouchesByBlock &Touches,
              const llvm::BlockFrequencyInfo &Frequencies);

} // namespace racewindow

#endif
