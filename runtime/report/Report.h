#ifndef RACEWINDOW_REPORT_REPORT_H
#define RACEWINDOW_REPORT_REPORT_H

#include "report/Finding.h"

namespace racewindow {

/// Prints \p Found unless it is suppressed or repeats an earlier finding, and
/// returns whether it did. Ends the process if the options or the kind say so.
/// Thread-safe, preserves errno, and needs little stack. It calls libc, so
/// interceptors must pass the calling thread's calls through.
bool report(const Finding &Found);

/// The status to exit with, given the one that the program chose.
int exitStatus(int ProgramStatus);

} // namespace racewindow

#endif
