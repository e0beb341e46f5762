// Turns a deadly signal into a report. Only a run that prints needs this: in
// the others, the wait status says enough.
#ifndef RACEWINDOW_SCHEDULE_CRASH_H
#define RACEWINDOW_SCHEDULE_CRASH_H

#include <csignal>

namespace racewindow {

void catchCrashes();

/// The program has given \p Signal its default action.
void catchCrashAgain(int Signal);

/// The program must behave as in the runs that do not print, so these turn what
/// the kernel says into what it would say there.
void hideCrashHandler(int Signal, struct sigaction &Shown);
void hideCrashStack(stack_t &Shown);

/// Gives the calling thread a stack on which to report that its own is full.
void prepareThreadForCrash();

} // namespace racewindow

#endif
