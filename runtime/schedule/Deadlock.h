#ifndef RACEWINDOW_SCHEDULE_DEADLOCK_H
#define RACEWINDOW_SCHEDULE_DEADLOCK_H

#include "schedule/Task.h"

namespace racewindow {

/// Reports a deadlock if \p Current has closed a cycle of threads that wait for
/// each other's locks. Other threads may still be able to run.
void checkForWaitCycle(const Task &Current);

/// No thread can ever run again.
[[noreturn]] void reportDeadlock();

} // namespace racewindow

#endif
