// The source line that a report gives for an instruction.
#ifndef RACEWINDOW_PASS_CHOOSE_LOCATION_H
#define RACEWINDOW_PASS_CHOOSE_LOCATION_H

#include "llvm/IR/Instruction.h"

namespace racewindow {

/// Its own location or, if the optimizer dropped that in moving it, the nearest
/// one that has a line.
llvm::DebugLoc locationOf(const llvm::Instruction &I);

/// Whether a report would give both the same line and inlined frames.
bool isSameLine(const llvm::DebugLoc &A, const llvm::DebugLoc &B);

} // namespace racewindow

#endif
