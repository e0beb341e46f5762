#ifndef RACEWINDOW_TOOLS_TRACE_SORT_H
#define RACEWINDOW_TOOLS_TRACE_SORT_H

#include "trace/Record.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace racewindow::tool {

/// Passes on all the records by block and then time, with ties in input order.
/// They come in pieces, each while it is still in the cache. Overwrites
/// \p Records.
void visitInOrder(std::span<Record> Records,
                  llvm::function_ref<void(std::span<const Record>)> Visit);

} // namespace racewindow::tool

#endif
