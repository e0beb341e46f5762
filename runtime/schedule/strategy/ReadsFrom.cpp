// The proactive scheduler of RFF (Wolff, Shi, Duck, Mathur and Roychoudhury,
// ASPLOS 2024): it hastens and delays steps so as to meet the plan's reads-from
// constraints. Ties go to partial-order sampling (Yuan, Yang and Gu, CAV 2018),
// in which each step has a random score that it draws again whenever a step
// that it depends on runs.
#include "schedule/strategy/Strategy.h"

namespace racewindow {
namespace {

class ReadsFrom final : public RandomizedStrategy {
public:
  explicit ReadsFrom(const Briefing &Given) : RandomizedStrategy(Given) {
    for (const Constraint &Each : Given.Constraints)
      Goals.push({Each});
  }

private:
  struct Goal {
    Constraint Wanted;
    uint64_t LastWriter = 0;
    bool IsMet = false;

    /// Above zero to hasten the step, below to delay it.
    int urgency(const Option &Step) const {
      if (IsMet || Step.Object != Wanted.Object)
        return 0;
      const uint64_t Event = eventOf(Step);
      const bool IsPrimed = (LastWriter == Wanted.Writer) == Wanted.IsPositive;
      if (Event == Wanted.Reader && IsPrimed)
        return 2;
      if (!writesValue(Step.Kind))
        return Event == Wanted.Reader ? -2 : 0;
      const bool Primes = (Event == Wanted.Writer) == Wanted.IsPositive;
      if (IsPrimed)
        return Primes ? 0 : -2;
      if (Primes)
        return 1;
      return Event == Wanted.Reader ? -2 : 0;
    }

    void follow(const Option &Step) {
      if (Step.Object != Wanted.Object)
        return;
      const uint64_t Event = eventOf(Step);
      IsMet |= Wanted.IsPositive && Event == Wanted.Reader &&
               LastWriter == Wanted.Writer;
      if (writesValue(Step.Kind))
        LastWriter = Event;
    }
  };

  const Option &pickThread(const Decision &Now) override {
    const Option *Best = nullptr;
    std::pair<int, uint64_t> BestRank;
    for (const Option &Each : Now.Ordinary) {
      uint64_t &Score = entryFor(Scores, Each);
      if (!Score)
        Score = Chance.roll() | 1;
      std::pair<int, uint64_t> Rank{0, Score};
      for (const Goal &Aim : Goals)
        Rank.first += Aim.urgency(Each);
      if (!Best || Rank > BestRank) {
        Best = &Each;
        BestRank = Rank;
      }
    }
    for (Goal &Aim : Goals)
      Aim.follow(*Best);
    for (const Option &Each : Now.Ordinary)
      if (&Each == Best ||
          areDependent(Each.Kind, Best->Kind, Each.Object == Best->Object))
        entryFor(Scores, Each) = 0;
    return *Best;
  }

  Vector<Goal> Goals;
  Vector<uint64_t> Scores;
};

} // namespace

Strategy &makeReadsFrom(const Briefing &Given) {
  return *create<ReadsFrom>(Given);
}

} // namespace racewindow
