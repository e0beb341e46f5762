// The pictures of the HTML page. Each writes nothing for a finding that lacks
// what it shows.
#ifndef RACEWINDOW_TOOLS_REPORT_FIGURES_H
#define RACEWINDOW_TOOLS_REPORT_FIGURES_H

#include "Findings.h"

namespace racewindow::tool::report {

/// The class that gives a thread its colour throughout one finding.
std::string sideClass(const Finding &Found, std::optional<ThreadNumber> Thread);

/// The 64-byte block in dispute, with the bytes of each access.
void drawBytes(llvm::raw_ostream &Out, const Finding &Found);

/// An arrow from each blocked thread to the one that it waits for.
void drawWaits(llvm::raw_ostream &Out, const Finding &Found);

/// The schedule, with a lane for each thread.
void drawLanes(llvm::raw_ostream &Out, const Finding &Found);

} // namespace racewindow::tool::report

#endif
