#ifndef RACEWINDOW_SCHEDULE_DECIDE_H
#define RACEWINDOW_SCHEDULE_DECIDE_H

#include "schedule/Task.h"

namespace racewindow {

/// Lists what may happen now that \p Current has reached a step or has ended,
/// gets the search's answer, and returns the thread to run, with its Granted
/// set. Does not return from a deadlock.
Task &decideNext(Task &Current);

bool hasDeliveredSignal();

/// Whether the signal of --signal could reach a handler on this thread now.
bool mayGetSignalUnderTest();

} // namespace racewindow

#endif
