#include "choose/Privacy.h"

#include "Compat.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace racewindow {

bool hasVptrTag(const Instruction &I) {
  const MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
  return Tag && Tag->isTBAAVtableAccess();
}

static SmallVector<const Value *, 4> objectsOf(const Value *Pointer) {
  constexpr unsigned MaxSteps = 32;
  SmallVector<const Value *, 4> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, MaxSteps);
  return Objects;
}

static bool isReadOnly(const Value *Object) {
  if (const auto *Global = dyn_cast<GlobalVariable>(Object))
    return Global->isConstant() ||
           Global->getName() == "__libc_single_threaded";
  const auto *Load = dyn_cast<LoadInst>(Object);
  return Load && hasVptrTag(*Load);
}

/// Coverage counters race by design.
static bool isCoverageData(const Value *Object) {
  StringRef Name = isa<GlobalVariable>(Object) ? Object->getName() : "";
  return Name.starts_with("__llvm_gcov") || Name.starts_with("__profc_") ||
         Name.starts_with("__profbm_") || Name.starts_with("__sancov_");
}

static bool isUnsharedThreadLocal(const GlobalVariable &Global) {
  return Global.isThreadLocal() && Global.hasLocalLinkage() &&
         all_of(Global.users(), [](const User *U) {
           const auto *Address = dyn_cast<IntrinsicInst>(U);
           return Address &&
                  Address->getIntrinsicID() == Intrinsic::threadlocal_address &&
                  !compat::mayBeCaptured(Address);
         });
}

bool Privacy::receivesOnlyPrivate(const Argument &Parameter) {
  const Function &F = *Parameter.getParent();
  if (!F.hasLocalLinkage() || F.use_empty())
    return false;
  return all_of(F.uses(), [&](const Use &U) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    return Call && Call->isCallee(&U) &&
           Call->getFunctionType() == F.getFunctionType() &&
           all_of(objectsOf(Call->getArgOperand(Parameter.getArgNo())),
                  [&](const Value *Object) {
                    return Object == &Parameter || isPrivate(Object);
                  });
  });
}

bool Privacy::computeIsPrivate(const Value *Object) {
  if (isa<AllocaInst>(Object))
    return !compat::mayBeCaptured(Object);
  if (const auto *Parameter = dyn_cast<Argument>(Object))
    return (Parameter->hasByValAttr() || receivesOnlyPrivate(*Parameter)) &&
           !compat::mayBeCaptured(Parameter);
  if (const auto *Address = dyn_cast<IntrinsicInst>(Object))
    return Address->getIntrinsicID() == Intrinsic::threadlocal_address &&
           isPrivate(Address->getArgOperand(0));
  const auto *Global = dyn_cast<GlobalVariable>(Object);
  return Global && isUnsharedThreadLocal(*Global);
}

bool Privacy::isPrivate(const Value *Object) {
  // While the answer is sought it is "no", which ends any recursion.
  auto [Entry, IsNew] = Known.try_emplace(Object, false);
  if (!IsNew)
    return Entry->second;
  bool Result = computeIsPrivate(Object);
  Known[Object] = Result;
  return Result;
}

bool Privacy::needsCheck(const Value *Pointer, bool IsWrite) {
  // An address relative to %fs or %gs is not one that the runtime could use.
  if (Pointer->getType()->getPointerAddressSpace() != 0)
    return false;
  return !all_of(objectsOf(Pointer), [&](const Value *Object) {
    return (!IsWrite && isReadOnly(Object)) || isCoverageData(Object) ||
           isPrivate(Object);
  });
}

} // namespace racewindow
