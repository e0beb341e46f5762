#include "choose/Synchronization.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace racewindow {

bool isInertAssembly(const CallBase &Call) {
  const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  if (!Asm)
    return false;
  StringRef Text = StringRef(Asm->getAsmString()).trim();
  return Call.onlyReadsMemory() || Text.empty() || Text == "nop" ||
         (Text.starts_with(".p2align") && !Text.contains('\n'));
}

Synchronization::Synchronization(const Module &M) {
  // Starting from "all are quiet" lets recursive functions stay so.
  SmallVector<const Function *> Noisy;
  for (const Function &F : M)
    if (!F.isDeclaration() && !F.isInterposable())
      Quiet.insert(&F);
  for (const Function *F : Quiet)
    if (any_of(instructions(F), [&](auto &I) { return isBarrier(I); }))
      Noisy.push_back(F);
  while (!Noisy.empty()) {
    const Function *F = Noisy.pop_back_val();
    if (!Quiet.erase(F))
      continue;
    for (const User *U : F->users())
      if (const auto *Call = dyn_cast<CallBase>(U); Call && isBarrier(*Call))
        Noisy.push_back(Call->getFunction());
  }
}

bool Synchronization::isBarrier(const Instruction &I) const {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return I.isAtomic();
  if (Call->isInlineAsm())
    return !isInertAssembly(*Call);
  if (isa<IntrinsicInst>(Call))
    return Call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp ||
           (!isa<MemIntrinsic>(Call) &&
            !Call->hasFnAttr(Attribute::NoCallback) &&
            !Call->onlyReadsMemory() && !Call->onlyAccessesArgMemory());
  const Function *Callee = Call->getCalledFunction();
  if (Callee && !Callee->isDeclaration())
    return !Quiet.contains(Callee);
  return !Call->onlyReadsMemory();
}

bool Synchronization::canCheckAhead(const Instruction &I) const {
  // A loop around a volatile load may wait for ever.
  if (isBarrier(I) || I.isVolatile())
    return false;
  const auto *Call = dyn_cast<CallBase>(&I);
  return (Call && Call->isInlineAsm()) ||
         isGuaranteedToTransferExecutionToSuccessor(&I);
}

} // namespace racewindow
