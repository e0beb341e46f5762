#include "emit/LockedAssembly.h"

#include "choose/Location.h"
#include "emit/Hook.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace racewindow {

/// The call's argument for the operand that the text calls $Number, if any.
static std::optional<unsigned> argumentOf(const InlineAsm &Asm,
                                          unsigned Number) {
  InlineAsm::ConstraintInfoVector Constraints = Asm.ParseConstraints();
  if (Number >= Constraints.size() || !Constraints[Number].hasArg())
    return std::nullopt;
  return count_if(ArrayRef(Constraints).take_front(Number),
                  [](const auto &Each) { return Each.hasArg(); });
}

/// For an address in a register, only the mnemonic tells the size. One byte is
/// the least that it touches.
static uint64_t sizeFromMnemonic(StringRef Instruction) {
  static const Regex Suffix("(xchg|xadd|add|sub|inc|dec|and|or|bt[src]|neg|not)"
                            "(8b|16b|[wlq])[ \t]",
                            Regex::IgnoreCase);
  SmallVector<StringRef, 3> Parts;
  if (!Suffix.match(Instruction, &Parts))
    return 1;
  return StringSwitch<uint64_t>(Parts[2])
      .CaseLower("w", 2)
      .CaseLower("l", 4)
      .CaseLower("16b", 16)
      .Default(8);
}

using LockedOperands = SmallMapVector<Value *, uint64_t, 2>;

static void addMemoryOperands(CallBase &Call, StringRef Instruction,
                              LockedOperands &Operands) {
  static const Regex Operand(R"(([[(] *)?\$\{?([0-9]+))");
  const auto &Asm = *cast<InlineAsm>(Call.getCalledOperand());
  SmallVector<StringRef, 3> Parts;
  for (StringRef Rest = Instruction; Operand.match(Rest, &Parts);
       Rest = Rest.substr(Parts[0].end() - Rest.begin())) {
    unsigned Number = 0;
    bool IsImmediate = Parts[0].begin() != Rest.begin() &&
                       Parts[0].front() == '$' && Parts[0].begin()[-1] == '$';
    if (IsImmediate || Parts[2].getAsInteger(10, Number))
      continue;
    std::optional<unsigned> Index = argumentOf(Asm, Number);
    if (!Index)
      continue;
    Value *Address = Call.getArgOperand(*Index);
    if (Type *Pointee = Call.getParamElementType(*Index))
      Operands[Address] = Pointee->isSized()
                              ? Call.getDataLayout().getTypeStoreSize(Pointee)
                              : 1;
    else if (!Parts[1].empty())
      Operands.insert({Address, sizeFromMnemonic(Instruction)});
  }
}

static LockedOperands findLockedOperands(CallBase &Call) {
  // A prefix may stand on a line of its own.
  static const Regex Locked(
      "(^|[^[:alnum:]_.])(lock[; \t\n]+[^;\n]*|xchg[bwlq]?[ \t][^;\n]*)",
      Regex::IgnoreCase);
  LockedOperands Operands;
  SmallVector<StringRef, 3> Parts;
  for (StringRef Rest =
           cast<InlineAsm>(Call.getCalledOperand())->getAsmString();
       Locked.match(Rest, &Parts);
       Rest = Rest.substr(Parts[0].end() - Rest.begin()))
    addMemoryOperands(Call, Parts[2], Operands);
  return Operands;
}

void announceLockedAssembly(CallBase &Asm) {
  IRBuilder<> Builder(&Asm);
  for (auto [Operand, Size] : findLockedOperands(Asm)) {
    if (Operand->getType() != Builder.getPtrTy() &&
        Operand->getType() != Builder.getInt64Ty())
      continue;
    Builder.SetInsertPoint(&Asm);
    Value *Address =
        Builder.CreateBitOrPointerCast(Operand, Builder.getPtrTy());
    auto Announce = [&, Bytes = Builder.getInt64(Size)](Hook Which) {
      Builder.SetCurrentDebugLocation(locationOf(Asm));
      callHook(Builder, Which, {Address, Bytes});
    };
    Announce(Hook::before_locked_asm);
    if (!Asm.isTerminator()) {
      Builder.SetInsertPoint(Asm.getNextNode());
      Announce(Hook::after_locked_asm);
      continue;
    }
    // Each way out of an `asm goto` gets a block of its own.
    for (unsigned Exit = 0; Exit < Asm.getNumSuccessors(); ++Exit) {
      BasicBlock *Target = Asm.getSuccessor(Exit);
      if (BasicBlock *Split = SplitCriticalEdge(&Asm, Exit))
        Target = Split;
      Builder.SetInsertPoint(Target->getFirstInsertionPt());
      Announce(Hook::after_locked_asm);
    }
  }
}

} // namespace racewindow
