// Moves checks out of loops that have no barrier.
#ifndef RACEWINDOW_PASS_CHOOSE_HOISTING_H
#define RACEWINDOW_PASS_CHOOSE_HOISTING_H

#include "choose/Flow.h"

#include "llvm/Analysis/ScalarEvolution.h"

namespace racewindow {

/// Of the accesses that run in every iteration, those with a fixed address move
/// to the preheader, and those that sweep an array become one of \p Ranges
/// there.
void hoistFromLoops(std::vector<Access> &Accesses, std::vector<Range> &Ranges,
                    const Flow &Paths, llvm::ScalarEvolution &Evolution);

/// Sets the access's origin and offset from its pointer.
void findOrigin(Access &Each, llvm::ScalarEvolution &Evolution);

} // namespace racewindow

#endif
