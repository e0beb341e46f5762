// A spin loop yields without saying so. It shows as the same step, again and
// again, while no thread changes anything.
#ifndef RACEWINDOW_SCHEDULE_SPIN_H
#define RACEWINDOW_SCHEDULE_SPIN_H

#include "schedule/Task.h"

namespace racewindow {

/// Whether the step that the calling thread has reached is a yield.
bool isYield(const Task &Self);

/// Called at each plain access that is no scheduling point. A thread that makes
/// very many in a row takes a step all the same: a Yield if it reads the same
/// few places and changes nothing, or else a Compute.
std::optional<StepKind> endsSlice(Task &Self, Address At);

/// How many yields all threads have made since the last noteEffect.
uint64_t idleYields();

} // namespace racewindow

#endif
