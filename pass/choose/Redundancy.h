// Drops the checks that an earlier one makes needless.
#ifndef RACEWINDOW_PASS_CHOOSE_REDUNDANCY_H
#define RACEWINDOW_PASS_CHOOSE_REDUNDANCY_H

#include "choose/Flow.h"

namespace racewindow {

/// An access needs no check if, on every path to it, one that covers it has
/// been checked since the last barrier.
void dropRedundant(std::vector<Access> &Accesses, const Flow &Paths);

} // namespace racewindow

#endif
