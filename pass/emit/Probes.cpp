#include "emit/Probes.h"

#include "emit/Assembly.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace racewindow {

void emitProbes(Function &F, ArrayRef<Site> Sites, bool,
                FunctionAnalysisManager &) {
  SmallVector<Instruction *> Exits;
  SmallVector<Instruction *> Landings;
  bool HasCalls = false;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    HasCalls |= Call && !isa<IntrinsicInst>(Call);
    if (isa<ReturnInst>(I)) {
      CallInst *Tail = I.getParent()->getTerminatingMustTailCall();
      Exits.push_back(Tail ? Tail : &I);
    } else if (isa<LandingPadInst>(I) ||
               (isa<CallInst>(I) && Call->hasFnAttr(Attribute::ReturnsTwice))) {
      Landings.push_back(I.getNextNode());
    }
  }
  if (!HasCalls && Sites.empty())
    return;
  F.addFnAttr(Attribute::NoRedZone);
  F.addFnAttr("indirect-tls-seg-refs");
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
  IRBuilder<> Builder(&F.front(), F.front().getFirstNonPHIOrDbgOrAlloca());
  Value *Depth = emitEnter(Builder, {});
  for (Instruction *At : Landings) {
    Builder.SetInsertPoint(At);
    emitSetDepth(Builder, Builder.CreateAdd(Depth, Builder.getInt32(1)), {});
  }
  for (const Site &Each : Sites) {
    Builder.SetInsertPoint(Each.Members.front().At);
    emitCheck(Builder, Each, {});
  }
  for (Instruction *At : Exits) {
    Builder.SetInsertPoint(At);
    emitSetDepth(Builder, Depth, {});
  }
}

} // namespace racewindow
