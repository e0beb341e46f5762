// Turns a deadly signal into a report. Only a run that prints needs this: in
// the others, the wait status says enough.
#ifndef RACEWINDOW_SCHEDULE_CRASH_H
#define RACEWINDOW_SCHEDULE_CRASH_H

namespace racewindow {

void catchCrashes();

/// Gives the calling thread a stack on which to report that its own is full.
void prepareThreadForCrash();

} // namespace racewindow

#endif
