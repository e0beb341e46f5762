#ifndef RACEWINDOW_TOOLS_REPORT_FORMATS_H
#define RACEWINDOW_TOOLS_REPORT_FORMATS_H

#include "Merge.h"

#include "llvm/Support/raw_ostream.h"

namespace racewindow::tool::report {

/// A few lines for each new issue, in colour if \p Out has colours enabled.
void writeSummary(llvm::raw_ostream &Out, const Merged &All);

/// Files under \p SourceRoot, an absolute path, get relative locations.
void writeSarif(llvm::raw_ostream &Out, const Merged &All,
                llvm::StringRef SourceRoot);

void writeJUnit(llvm::raw_ostream &Out, const Merged &All);

/// One page that loads nothing and runs no script.
void writeHtml(llvm::raw_ostream &Out, const Merged &All);

} // namespace racewindow::tool::report

#endif
