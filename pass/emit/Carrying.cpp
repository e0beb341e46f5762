#include "emit/Carrying.h"

#include "llvm/IR/CFG.h"
#include "llvm/Support/BranchProbability.h"

using namespace llvm;

namespace racewindow {

using BlockSet = DenseSet<const BasicBlock *>;

/// Starts from all blocks, so that a loop without calls keeps its registers.
static BlockSet findCheap(const Function &F, const TouchesByBlock &Touches,
                          const BlockFrequencyInfo &Frequencies) {
  BlockSet Cheap;
  SmallVector<const BasicBlock *> Pending;
  for (const BasicBlock &Block : reverse(F)) {
    Cheap.insert(&Block);
    Pending.push_back(&Block);
  }
  auto IsCheap = [&](const BasicBlock *Block) {
    BlockFrequency Loads;
    for (const BasicBlock *Before : predecessors(Block)) {
      BlockTouches Done = Touches.lookup(Before);
      if (Done.EndsInCall)
        return false;
      if (Done.Last == Touch::Clobber ||
          (Done.Last == Touch::None && !Cheap.contains(Before)))
        Loads += Frequencies.getBlockFreq(Before);
    }
    return !pred_empty(Block) &&
           Loads < Frequencies.getBlockFreq(Block) * BranchProbability(2, 3);
  };
  while (!Pending.empty()) {
    const BasicBlock *Block = Pending.pop_back_val();
    if (Cheap.contains(Block) && !IsCheap(Block)) {
      Cheap.erase(Block);
      append_range(Pending, successors(Block));
    }
  }
  return Cheap;
}

BlockSet findReceivers(const Function &F, const TouchesByBlock &Touches,
                       const BlockFrequencyInfo &Frequencies) {
  BlockSet Cheap = findCheap(F, Touches, Frequencies);
  BlockSet Receivers;
  SmallVector<const BasicBlock *> Pending;
  for (const BasicBlock &Block : F)
    if (Touches.lookup(&Block).First == Touch::Use)
      Pending.push_back(&Block);
  while (!Pending.empty()) {
    const BasicBlock *Block = Pending.pop_back_val();
    if (!Cheap.contains(Block) || !Receivers.insert(Block).second)
      continue;
    for (const BasicBlock *Before : predecessors(Block))
      if (Touches.lookup(Before).First == Touch::None)
        Pending.push_back(Before);
  }
  return Receivers;
}

} // namespace racewindow
