#include "schedule/strategy/Strategy.h"

namespace racewindow {

// Each run draws its own odds. Some bugs need no rare option and vanish with
// one, some need exactly one somewhere in a long run, and some need several.
RandomizedStrategy::RandomizedStrategy(const Briefing &Given)
    : Brief(Given), Chance(Given.Planned.Seed) {
  const uint64_t Steps = Given.Planned.ExpectedSteps;
  const uint64_t Odds[] = {0, 0, Steps + 1, (Steps / 4) + 2, 16, 2};
  RareOdds = Odds[Chance.below(std::size(Odds))];
}

const Option &RandomizedStrategy::choose(const Decision &Now) {
  const bool IsValue = Now.Default->Is.isValue();
  // A load has just this chance to see an older store.
  const uint64_t Odds = IsValue ? std::min<uint64_t>(RareOdds, 4) : RareOdds;
  if (!Now.Rare.empty() && Odds && Chance.oneIn(Odds))
    return Chance.among(Now.Rare);
  return IsValue ? Chance.among(Now.Ordinary) : pickThread(Now);
}

Strategy &makeStrategy(const Briefing &Given) {
  switch (Given.Planned.Strategy) {
  case StrategyKind::Default:
    break;
  case StrategyKind::Random:
    return *create<RandomizedStrategy>(Given);
  case StrategyKind::Pct:
  case StrategyKind::Ski:
    return makePct(Given);
  case StrategyKind::Surw:
    return makeSurw(Given);
  case StrategyKind::ReadsFrom:
    return makeReadsFrom(Given);
  case StrategyKind::RaceFuzzer:
  case StrategyKind::Postpone:
    return makePostponer(Given);
  case StrategyKind::Hint:
    return makeHintFollower(Given);
  }
  return *create<Strategy>();
}

} // namespace racewindow
