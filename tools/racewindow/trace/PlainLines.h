// The fast path for the lines that programs write: four bare fields with one
// separator between them. Whatever it accepts, Layout reads the same way.
#ifndef RACEWINDOW_TOOLS_TRACE_PLAINLINES_H
#define RACEWINDOW_TOOLS_TRACE_PLAINLINES_H

#include "trace/Layout.h"

namespace racewindow::tool {

/// Reads lines from the start of \p Text for as long as they are plain, and
/// advances \p Text and \p Out past them. The layout has no extra fields.
void readPlainLines(llvm::StringRef &Text, const Layout &Columns,
                    char Separator, Record *&Out);

} // namespace racewindow::tool

#endif
