// What becomes of a finding under the scheduler: it ends the run, and is
// printed only if the plan says so. Called inside a RuntimeScope.
#ifndef RACEWINDOW_SCHEDULE_FINDINGS_H
#define RACEWINDOW_SCHEDULE_FINDINGS_H

#include "report/Finding.h"
#include "schedule/Task.h"

namespace racewindow {

void interceptFindings();

ThreadNumber numberOf(const Task &Each);

/// For a thread at its scheduling point.
Event eventOf(const Task &Parked, const char *Action);

/// For the running thread, in the detector's terms.
Event currentEvent(StackId Stack, const char *Action);

/// For a finding after which the program cannot go on, suppressed or not.
[[noreturn]] void reportAndEnd(const Finding &Found);

/// These two are called outside a RuntimeScope.
[[noreturn]] void reportAssertion(const char *Condition, Pc Caller);

/// The process is about to exit.
void reachExit(int Status);

} // namespace racewindow

#endif
