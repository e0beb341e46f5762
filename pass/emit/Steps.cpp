#include "emit/Steps.h"

#include "choose/Synchronization.h"

using namespace llvm;

namespace racewindow {

bool mayUseLog(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  // What is still atomic, fences aside, becomes a call to libatomic.
  if (!Call)
    return I.isAtomic() && !isa<FenceInst>(I);
  if (isa<IntrinsicInst>(Call))
    return is_contained({Intrinsic::memcpy, Intrinsic::memmove,
                         Intrinsic::memset, Intrinsic::eh_sjlj_setjmp},
                        Call->getIntrinsicID());
  return !isInertAssembly(*Call) && !Call->doesNotAccessMemory();
}

StepsByBlock listSteps(Function &F, ArrayRef<Probe> Probes) {
  DenseMap<const Instruction *, SmallVector<const Probe *, 1>> Places;
  for (const Probe &Each : Probes)
    Places[Each.At].push_back(&Each);
  StepsByBlock Steps;
  for (BasicBlock &Block : F) {
    for (Instruction &I : Block) {
      for (const Probe *Each : Places.lookup(&I))
        Steps[&Block].push_back({&I, Each});
      if (mayUseLog(I))
        Steps[&Block].push_back({&I, nullptr});
    }
  }
  return Steps;
}

} // namespace racewindow
