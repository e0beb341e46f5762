#include "Resolvers.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace racewindow {

void exemptResolvers(Module &M) {
  SmallVector<Function *> Pending;
  DenseMap<Function *, Function *> Exempt;
  for (GlobalIFunc &Indirect : M.ifuncs())
    if (Function *Resolver = Indirect.getResolverFunction())
      if (Exempt.try_emplace(Resolver, Resolver).second)
        Pending.push_back(Resolver);

  while (!Pending.empty()) {
    Function *F = Pending.pop_back_val();
    F->addFnAttr(Attribute::DisableSanitizerInstrumentation);
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || Callee->isDeclaration() || Callee->isInterposable())
        continue;
      Function *&Copy = Exempt[Callee];
      if (!Copy) {
        ValueToValueMapTy Mapping;
        Copy = CloneFunction(Callee, Mapping);
        Copy->setLinkage(GlobalValue::InternalLinkage);
        Pending.push_back(Copy);
      }
      Call->setCalledFunction(Copy);
    }
  }
}

} // namespace racewindow
