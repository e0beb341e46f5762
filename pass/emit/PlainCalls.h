// Emits the probes of unoptimized code as ordinary calls. The fast instruction
// selector has no support for assembly operands, and would take thrice as long.
#ifndef RACEWINDOW_PASS_EMIT_PLAINCALLS_H
#define RACEWINDOW_PASS_EMIT_PLAINCALLS_H

#include "emit/Probe.h"

namespace racewindow {

/// Each site must have one member.
void emitPlainCalls(llvm::Function &F, llvm::ArrayRef<Probe> Probes);

} // namespace racewindow

#endif
