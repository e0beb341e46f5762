// Finds the sites that a loop need check only once between barriers, but that
// cannot be hoisted: the loop may skip them, or has a barrier on some path.
#ifndef RACEWINDOW_PASS_CHOOSE_MEMOS_H
#define RACEWINDOW_PASS_CHOOSE_MEMOS_H

#include "choose/Flow.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace racewindow {

void chooseMemos(Plan &Chosen, const Flow &Paths,
                 llvm::ScalarEvolution &Evolution,
                 const llvm::BlockFrequencyInfo &Frequencies);

} // namespace racewindow

#endif
