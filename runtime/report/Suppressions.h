// The suppressions in force. Callers hold the ReportLock.
#ifndef RACEWINDOW_REPORT_SUPPRESSIONS_H
#define RACEWINDOW_REPORT_SUPPRESSIONS_H

#include "report/Finding.h"
#include "report/SuppressionList.h"

namespace racewindow {

/// Reads the file and __tsan_default_suppressions(), and ends the process if
/// either is wrong.
void loadSuppressions();

bool hasSuppressions();

// The first suppression that matches, or null. These run inside exclusively().
Suppression *suppressionForStacks(const Finding &Found);
Suppression *suppressionForVariable(const Finding &Found);

/// Lists the suppressions that have matched since the last call.
void takeSuppressionHits(Text &Out);

} // namespace racewindow

#endif
