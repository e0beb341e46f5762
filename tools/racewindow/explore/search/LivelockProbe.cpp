// Lets every strategy find a livelock that its own runs fall into.
#include "explore/search/FairCycle.h"
#include "explore/search/Search.h"

#include "llvm/ADT/STLExtras.h"

#include <bit>

using namespace llvm;

namespace racewindow::tool {
namespace {

/// Repeats a run that did not end, and follows its states for a while.
class LivelockProbe final : public Search {
public:
  explicit LivelockProbe(SearchPointer Wrapped) : Inner(std::move(Wrapped)) {}

  std::optional<Trial> next() override {
    if (!Pending)
      return Inner->next();
    Pending->Origin = this;
    return std::exchange(Pending, std::nullopt);
  }

  void learn(const Run &Ended) override {
    const Trial &Asked = Ended.Asked;
    if (Asked.Origin == this) {
      if (Asked.Planned.HashesStates)
        examine(Ended);
      return;
    }
    if (Ended.Outcome.Is == RunEnd::Cut && !Asked.Planned.HashesStates &&
        std::has_single_bit(++CutCount))
      probe(Ended);
    Inner->learn(Ended);
  }

  bool isComplete() const override { return Inner->isComplete(); }
  void describe(std::vector<std::string> &Lines) const override {
    Inner->describe(Lines);
  }

private:
  static constexpr uint32_t Length = 4000;

  // The probe starts where the run last did something new.
  void probe(const Run &Ended) {
    std::set<std::pair<uint32_t, uint32_t>> Seen;
    size_t LastNew = 0;
    for (const auto &[Index, Each] : enumerate(Ended.taken()))
      if (Seen.emplace(Each.Taken.Is.bits(), Each.Taken.Context).second)
        LastNew = Index;
    Pending.emplace();
    Pending->Script = Ended.choices();
    Pending->Script.resize(std::min(Pending->Script.size(), LastNew + Length));
    Pending->Points = Ended.Asked.Points;
    Plan &Planned = Pending->Planned;
    Planned.HashesStates = Planned.ListsOptions = Planned.FreezesClock = true;
    Planned.FirstListed = LastNew;
    Planned.StepLimit = std::min<size_t>(LastNew + Length, MaxSteps);
  }

  void examine(const Run &Ended) {
    const size_t First = Ended.Asked.Planned.FirstListed;
    StateGraph Graph;
    StateId From = UnknownState;
    for (size_t Index = First; Index < Ended.Trace.size(); ++Index) {
      const StateId At = Graph.intern(Ended, Index).first;
      if (From != UnknownState)
        Graph.link(From, Ended.Trace[Index - 1].Taken.Is, At);
      From = At;
    }
    Pending = findLivelock(Graph, Graph.allCycles(),
                           ArrayRef(Ended.Asked.Script).take_front(First));
    if (Pending)
      Pending->Points = Ended.Asked.Points;
  }

  SearchPointer Inner;
  std::optional<Trial> Pending;
  uint64_t CutCount = 0;
};

} // namespace

SearchPointer withLivelockProbe(SearchPointer Inner) {
  return std::make_unique<LivelockProbe>(std::move(Inner));
}

} // namespace racewindow::tool
