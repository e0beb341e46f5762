// Reads a trace in any of the forms that docs/traces.md lists.
#ifndef RACEWINDOW_TOOLS_TRACE_READER_H
#define RACEWINDOW_TOOLS_TRACE_READER_H

#include "trace/Record.h"

#include "llvm/Support/Error.h"

namespace racewindow::tool {

/// No text of this size holds more records, even read in parts.
constexpr size_t maxRecords(size_t TextSize) { return (TextSize / 7) + 1; }

struct ReadTrace {
  std::vector<Run> Runs; ///< None is empty.
  bool HasMergedAccesses = false;
};

/// Puts the records into \p Room. An error starts with \p Name
/// and the line. Every row is either read or refused, never skipped.
llvm::Expected<ReadTrace> readTrace(llvm::StringRef Name, llvm::StringRef Text,
                                    Record *Room);

} // namespace racewindow::tool

#endif
