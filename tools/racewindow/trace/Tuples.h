// Pasted lists of tuples: [(1, 932, 1, R), ...] and {{1, 932, 1, 'R'}, ...}.
#ifndef RACEWINDOW_TOOLS_TRACE_TUPLES_H
#define RACEWINDOW_TOOLS_TRACE_TUPLES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace racewindow::tool {

/// Where in \p Line a list starts, after any words such as `accesses =`.
std::optional<size_t> findTupleList(llvm::StringRef Line);

/// Passes on the inside of each innermost bracket, until a line ends with none
/// open. Advances \p Text to there, or to the place of an error.
llvm::Error
readTupleList(llvm::StringRef &Text,
              llvm::function_ref<llvm::Error(llvm::StringRef)> OnTuple);

} // namespace racewindow::tool

#endif
