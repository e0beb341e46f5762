// Hands atomic operations, fences, locked assembly and the guards of static
// variables to the runtime.
#ifndef RACEWINDOW_PASS_EMIT_ATOMICS_H
#define RACEWINDOW_PASS_EMIT_ATOMICS_H

#include "llvm/IR/Function.h"

namespace racewindow {

/// May change the control flow.
void lowerAtomics(llvm::Function &F);

} // namespace racewindow

#endif
