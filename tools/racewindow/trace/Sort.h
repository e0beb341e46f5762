#ifndef RACEWINDOW_TOOLS_TRACE_SORT_H
#define RACEWINDOW_TOOLS_TRACE_SORT_H

#include "trace/Record.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace racewindow::tool {

/// Passes on all the records by block and then time, with ties in input order.
/// They come in pieces, each while it is still in the cache. Reorders the runs.
void visitInOrder(llvm::ArrayRef<Run> Runs,
                  llvm::function_ref<void(Run)> Visit);

} // namespace racewindow::tool

#endif
