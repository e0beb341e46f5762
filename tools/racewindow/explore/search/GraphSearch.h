#ifndef RACEWINDOW_TOOLS_EXPLORE_SEARCH_GRAPHSEARCH_H
#define RACEWINDOW_TOOLS_EXPLORE_SEARCH_GRAPHSEARCH_H

#include "explore/search/Reduction.h"
#include "explore/search/Search.h"

#include <queue>

namespace racewindow::tool {

/// Builds the program's state graph. Each run goes to a known state, takes one
/// edge that is not known, and goes on for a few steps.
class GraphSearch final : public Search {
public:
  struct Aims {
    /// What each trial starts from.
    Trial Template;

    /// If set, every schedule of up to this many steps, the shortest first.
    std::optional<size_t> BreadthFirstTo;
  };

  GraphSearch(const Settings &Given, Aims Wanted)
      : Chosen(Given), Goal(std::move(Wanted)) {}

  std::optional<Trial> next() override;
  void learn(const Run &Ended) override;
  bool isComplete() const override { return isOver() && !IsPruned; }
  void describe(std::vector<std::string> &Lines) const override;

  bool isOver() const {
    return HasSettled && !Running && Open.empty() && !Suspect;
  }

private:
  struct Lead {
    uint32_t Depth;
    StateId From;
    uint32_t Index;

    bool operator>(const Lead &Other) const {
      return std::tie(Depth, From, Index) >
             std::tie(Other.Depth, Other.From, Other.Index);
    }
  };

  Trial trialFor(std::vector<Choice> Script);
  std::optional<Trial> followLead();
  void want(StateId Id, uint32_t Index);
  void wantAll(StateId Id);
  void noteGrowth(llvm::ArrayRef<StateId> Sources);
  void examineCycles();

  const Settings &Chosen;
  Aims Goal;
  StateGraph Graph;
  StubbornSets Stubborn{Graph};
  std::priority_queue<Lead, std::vector<Lead>, std::greater<>> Open;

  /// A cycle to put to the test. Once one has failed it, the hash is known to
  /// miss something.
  std::optional<Trial> Suspect;
  bool TrustsCycles = true;

  StateId FirstUnseen = 0;
  uint32_t Horizon = 32;
  uint64_t Runs = 0;
  uint64_t NextExamination = 16;
  unsigned Running = 0;
  bool Reduces = true;
  bool HasSettled = false;
  bool IsPruned = false;
};

} // namespace racewindow::tool

#endif
