// Trades speed against code size: which probes are inline, and which call a
// stub.
#ifndef RACEWINDOW_PASS_EMIT_POLICY_H
#define RACEWINDOW_PASS_EMIT_POLICY_H

#include "emit/Probe.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"

namespace racewindow {

void chooseInlineProbes(const llvm::Function &F,
                        llvm::MutableArrayRef<Probe> Probes,
                        const llvm::BlockFrequencyInfo &Frequencies);

} // namespace racewindow

#endif
