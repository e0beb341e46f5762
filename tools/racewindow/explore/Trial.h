// One run of the program: what is asked of it, and what came back.
#ifndef RACEWINDOW_TOOLS_EXPLORE_TRIAL_H
#define RACEWINDOW_TOOLS_EXPLORE_TRIAL_H

#include "schedule/Channel.h"

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace racewindow::tool {

class Search;

/// The lists are those of SharedChannel, in any order.
struct Trial {
  Plan Planned;
  std::vector<Choice> Script;
  std::vector<SiteId> Points;
  std::vector<uint64_t> Marks;
  std::vector<uint32_t> Weights;
  std::vector<Constraint> Constraints;

  /// The search that asked for it, and that search's own note.
  Search *Origin = nullptr;
  uint64_t Tag = 0;
};

/// A view of a finished run, valid until its worker starts another.
struct Run {
  const Trial &Asked;
  Result Outcome;

  /// As waitpid gives it.
  int WaitStatus = 0;
  llvm::ArrayRef<TraceEntry> Trace;
  llvm::ArrayRef<Option> Options;
  llvm::ArrayRef<TracedAccess> Accesses;
  llvm::ArrayRef<LearnedSite> Learned;

  llvm::ArrayRef<Option> optionsAt(size_t Index) const {
    return Options.take_front(Trace[Index].OptionsEnd)
        .drop_front(Index ? Trace[Index - 1].OptionsEnd : 0);
  }

  /// The records whose choice was carried out.
  llvm::ArrayRef<TraceEntry> taken() const {
    return Trace.drop_back(Outcome.Is == RunEnd::Cut && !Trace.empty());
  }

  std::vector<Choice> choices() const {
    std::vector<Choice> All;
    All.reserve(Trace.size());
    for (const TraceEntry &Each : taken())
      All.push_back(Each.Taken.Is);
    return All;
  }
};

} // namespace racewindow::tool

#endif
