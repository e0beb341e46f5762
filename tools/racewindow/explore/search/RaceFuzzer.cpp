// RaceFuzzer (Sen, PLDI 2008). Phase one predicts pairs of statements that may
// race, and phase two tries to bring each pair together. A prediction is never
// reported: only the detector does that, once the two accesses really meet.
#include "explore/search/Prediction.h"
#include "explore/search/Search.h"

#include "llvm/ADT/Twine.h"

#include <deque>

namespace racewindow::tool {
namespace {

class RaceFuzzer final : public Search {
public:
  std::optional<Trial> next() override {
    Trial Next;
    // Other schedules take other paths, so each round starts with phase one.
    if (Round.empty()) {
      Round.assign(Predicted.begin(), Predicted.end());
      Next.Planned.Strategy =
          HasStarted ? StrategyKind::Random : StrategyKind::Default;
      Next.Planned.LogsAccesses = HasStarted = true;
      return Next;
    }
    Next.Planned.Strategy = StrategyKind::RaceFuzzer;
    Next.Points = Next.Marks = {Round.front().first, Round.front().second};
    Round.pop_front();
    return Next;
  }

  void learn(const Run &Ended) override {
    if (Ended.Outcome.HasMet)
      Confirmed.emplace(Ended.Asked.Marks.front(), Ended.Asked.Marks.back());
    for (const SitePair &Pair : predictRaces(Ended))
      if (Predicted.insert(Pair).second)
        Round.insert(Round.begin(), TriesOfNewPair, Pair);
  }

  void describe(std::vector<std::string> &Lines) const override {
    Lines.push_back(("predicted " + llvm::Twine(Predicted.size()) +
                     " pairs of statements that may race, and confirmed " +
                     llvm::Twine(Confirmed.size()))
                        .str());
  }

private:
  static constexpr size_t TriesOfNewPair = 2;

  std::set<SitePair> Predicted;
  std::set<SitePair> Confirmed;
  std::deque<SitePair> Round;
  bool HasStarted = false;
};

} // namespace

SearchPointer makeRaceFuzzer(const Profile &) {
  return std::make_unique<RaceFuzzer>();
}

} // namespace racewindow::tool
