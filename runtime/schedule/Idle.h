// What may still happen when no thread of the program can run.
#ifndef RACEWINDOW_SCHEDULE_IDLE_H
#define RACEWINDOW_SCHEDULE_IDLE_H

#include "schedule/Task.h"

namespace racewindow {

/// Fires the program's alarm or interval timer in virtual time, if it has a
/// handler and is due before \p Deadline. Returns whether it did.
bool fireAlarmBefore(VirtualTime Deadline);

/// Waits, in real time, if something outside the process may make a thread
/// ready before \p Deadline. Returns whether that happened. Without a deadline
/// it refuses the run if nothing does, for that is no proof of a deadlock.
bool awaitOutsideWorld(VirtualTime Deadline);

/// True during that wait. A condition that holds only then does not make the
/// schedule depend on the speed of other processes.
bool isAwaitingOutsideWorld();

/// Gives the outside world time to do again what it did in the scripted run.
void awaitScriptedReadiness(const Task &Scripted);

} // namespace racewindow

#endif
