#ifndef RACEWINDOW_SCHEDULE_CYCLE_H
#define RACEWINDOW_SCHEDULE_CYCLE_H

#include "schedule/Choice.h"

#include <span>

namespace racewindow {

/// Puts a cycle of states to the test, by repeating it while ever more time
/// passes. Takes decision \p Index of the repeats. Reports a livelock if they
/// stay the same and fair, and ends the run as diverged if not.
void followCycle(std::span<const Option> Options, const Option &Taken,
                 uint32_t Index, uint32_t Length);

} // namespace racewindow

#endif
