#include "choose/Redundancy.h"

using namespace llvm;

namespace racewindow {

namespace {

/// An access that has been checked on every path. The paths may each have their
/// own instruction for it.
using Witnesses = SmallVector<Access *, 1>;
using Checked = SmallVector<Witnesses, 4>;
using CheckedByBlock = DenseMap<const BasicBlock *, Checked>;

} // namespace

/// These keep the work linear in the size of the function.
constexpr size_t MaxChecked = 48;
constexpr size_t MaxWitnesses = 8;

static Witnesses *findCover(Checked &Done, const Access &Wanted) {
  auto *Found = find_if(Done, [&](const Witnesses &Each) {
    return Each.front()->covers(Wanted);
  });
  return Found == Done.end() ? nullptr : Found;
}

/// The first witness is the weakest, and so what holds on all paths.
static Checked intersect(Checked &Left, Checked &Right) {
  Checked Both;
  auto KeepCovered = [&](Checked &Weaker, Checked &Stronger) {
    for (const Witnesses &Each : Weaker) {
      Witnesses *Cover = findCover(Stronger, *Each.front());
      if (!Cover || findCover(Both, *Each.front()))
        continue;
      Witnesses Joined = Each;
      for (Access *Other : *Cover)
        if (!is_contained(Each, Other))
          Joined.push_back(Other);
      if (Joined.size() <= MaxWitnesses && Both.size() < MaxChecked)
        Both.push_back(std::move(Joined));
    }
  };
  KeepCovered(Left, Right);
  KeepCovered(Right, Left);
  return Both;
}

static Checked checkedOnEntry(BasicBlock &Block, CheckedByBlock &OnExit,
                              const Flow &Paths) {
  const Loop *Headed = Paths.Loops.isLoopHeader(&Block)
                           ? Paths.Loops.getLoopFor(&Block)
                           : nullptr;
  if (Headed && !Paths.isQuiet(*Headed))
    return {};
  std::optional<Checked> Done;
  for (BasicBlock *Before : predecessors(&Block)) {
    if (Headed && Headed->contains(Before))
      continue;
    auto Known = OnExit.find(Before);
    if (Known == OnExit.end())
      return {};
    Done = Done ? intersect(*Done, Known->second) : Known->second;
  }
  return Done.value_or(Checked());
}

void dropRedundant(std::vector<Access> &Accesses, const Flow &Paths) {
  AccessesByPlace Places = indexByPlace(Accesses);
  CheckedByBlock OnExit;
  for (BasicBlock *Block : Paths.blocks()) {
    Checked Done = checkedOnEntry(*Block, OnExit, Paths);
    for (Instruction &I : *Block) {
      for (Access *Next : Places.lookup(&I)) {
        if (Witnesses *Cover = findCover(Done, *Next)) {
          for (Access *Witness : *Cover)
            Witness->IsMerged = true;
          Next->At = nullptr;
        } else if (Next->Origin) {
          if (Done.size() == MaxChecked)
            Done.erase(Done.begin());
          Done.push_back({Next});
        }
      }
      if (!Done.empty() && Paths.Sync.isBarrier(I))
        Done.clear();
    }
    if (!Done.empty())
      OnExit[Block] = std::move(Done);
  }
  llvm::erase_if(Accesses, [](const Access &Each) { return !Each.At; });
}

} // namespace racewindow
