#include "choose/Location.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace racewindow {

static bool hasLine(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  return I && I->getDebugLoc() && I->getDebugLoc().getLine() != 0;
}

DebugLoc locationOf(const Instruction &I) {
  DISubprogram *Function = I.getFunction()->getSubprogram();
  if (!Function || hasLine(&I))
    return I.getDebugLoc();
  for (const User *Reader : I.users())
    if (hasLine(Reader))
      return cast<Instruction>(Reader)->getDebugLoc();
  for (const Value *Operand : I.operands())
    if (hasLine(Operand))
      return cast<Instruction>(Operand)->getDebugLoc();
  constexpr unsigned MaxDistance = 16;
  const Instruction *Next = I.getNextNode();
  for (unsigned Step = 0; Next && Step < MaxDistance; ++Step) {
    if (hasLine(Next))
      return Next->getDebugLoc();
    Next = Next->getNextNode();
  }
  return DILocation::get(I.getContext(), Function->getLine(), 0, Function);
}

bool isSameLine(const DebugLoc &A, const DebugLoc &B) {
  if (!A || !B)
    return !A && !B;
  return A.getLine() == B.getLine() && A->getFile() == B->getFile() &&
         A.getInlinedAt() == B.getInlinedAt() &&
         A->getScope()->getSubprogram() == B->getScope()->getSubprogram();
}

} // namespace racewindow
