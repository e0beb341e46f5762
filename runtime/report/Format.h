// The two forms of a report. Both are written inside exclusively().
#ifndef RACEWINDOW_REPORT_FORMAT_H
#define RACEWINDOW_REPORT_FORMAT_H

#include "report/Finding.h"
#include "support/Text.h"

namespace racewindow {

/// Deeper stacks, as from recursion, are cut to this many frames.
constexpr size_t MostFramesShown = 100;

/// For people. Ends with the SUMMARY line.
void formatText(Text &Out, const Finding &Found, bool UseColor);

/// The frames alone, as in a report.
void formatStack(Text &Out, StackId Stack);

/// One line, as docs/findings.md specifies.
void formatJson(Text &Out, const Finding &Found,
                std::span<const ScheduleStep> Steps);

} // namespace racewindow

#endif
