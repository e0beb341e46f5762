#ifndef RACEWINDOW_TOOLS_EXPLORE_SEARCH_FAIRCYCLE_H
#define RACEWINDOW_TOOLS_EXPLORE_SEARCH_FAIRCYCLE_H

#include "explore/search/StateGraph.h"

#include <optional>

namespace racewindow::tool {

/// Looks, among the graph's \p Cycles, for one in which every thread that can
/// run does, and in which one of them never makes progress. Returns the trial
/// that puts it to the test. \p Prefix leads to state 0.
std::optional<Trial> findLivelock(const StateGraph &Graph,
                                  llvm::ArrayRef<Component> Cycles,
                                  llvm::ArrayRef<Choice> Prefix = {});

} // namespace racewindow::tool

#endif
