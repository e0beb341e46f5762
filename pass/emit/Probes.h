// Places the checks and frame updates of a function.
#ifndef RACEWINDOW_PASS_EMIT_PROBES_H
#define RACEWINDOW_PASS_EMIT_PROBES_H

#include "emit/Probe.h"

namespace racewindow {

/// Comes after every call has been added. Returns none for a function that
/// needs no frame, and prepares any other to take them.
std::vector<Probe> placeProbes(llvm::Function &F, const Plan &Chosen);

} // namespace racewindow

#endif
