// Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and
// Nagarakatte, ASPLOS 2010). The thread of highest priority runs, and at the
// i-th of d-1 random steps it drops to priority i, below every initial one. A
// thread draws its priority when it first appears, which gives the same uniform
// order as the paper's permutation without knowing n.
//
// SKI (Fonseca, Rodrigues and Brandenburg, OSDI 2014) counts only the steps in
// marked contexts, its communication points.
#include "schedule/strategy/Strategy.h"

namespace racewindow {
namespace {

class Pct final : public RandomizedStrategy {
public:
  explicit Pct(const Briefing &Given) : RandomizedStrategy(Given) {
    for (uint32_t I = 1; I < Given.Planned.Depth; ++I)
      ChangePoints.push(1 + Chance.below(Given.Planned.ExpectedSteps));
  }

private:
  const Option &pickThread(const Decision &Now) override {
    const Option &Picked = highest(Now);
    if (Brief.Planned.Strategy == StrategyKind::Ski &&
        !Brief.isMarked(Picked.Context))
      return Picked;
    ++Steps;
    for (size_t I = 0; I < ChangePoints.size(); ++I)
      if (ChangePoints[I] == Steps)
        priorityOf(highest(Now)) = I + 1;
    return highest(Now);
  }

  const Option &highest(const Decision &Now) {
    const Option *Best = nullptr;
    uint64_t Highest = 0;
    for (const Option &Each : Now.Ordinary) {
      if (const uint64_t Priority = priorityOf(Each); Priority > Highest) {
        Best = &Each;
        Highest = Priority;
      }
    }
    return *Best;
  }

  uint64_t &priorityOf(const Option &Of) {
    uint64_t &Priority = entryFor(Priorities, Of);
    if (!Priority)
      Priority = Brief.Planned.Depth + (Chance.roll() >> 1);
    return Priority;
  }

  Vector<uint64_t> Priorities;
  Vector<uint64_t> ChangePoints;
  uint64_t Steps = 0;
};

} // namespace

Strategy &makePct(const Briefing &Given) { return *create<Pct>(Given); }

} // namespace racewindow
