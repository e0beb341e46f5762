// Recognizes hand-written atomic operations in inline assembly.
#ifndef RACEWINDOW_PASS_EMIT_LOCKEDASSEMBLY_H
#define RACEWINDOW_PASS_EMIT_LOCKEDASSEMBLY_H

#include "llvm/IR/InstrTypes.h"

namespace racewindow {

/// If the assembly has a `lock` prefix or an `xchg`, surrounds it with the
/// hooks for each memory operand of those instructions.
void announceLockedAssembly(llvm::CallBase &Asm);

} // namespace racewindow

#endif
