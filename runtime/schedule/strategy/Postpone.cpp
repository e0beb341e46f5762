// Phase two of RaceFuzzer (Sen, PLDI 2008). A thread that reaches a marked site
// is postponed until another reaches one on the same memory; a coin then says
// which goes first. When only postponed threads are left, one is let go.
//
// With the sites of a lock-order inversion marked, the same postponing lets
// every thread take its first lock before any takes its second.
#include "schedule/strategy/Strategy.h"

namespace racewindow {
namespace {

class Postponer final : public RandomizedStrategy {
public:
  using RandomizedStrategy::RandomizedStrategy;

  bool hasMet() const override { return HasMet; }

private:
  const Option &pickThread(const Decision &Now) override {
    if (Brief.Planned.Strategy == StrategyKind::RaceFuzzer)
      if (const Option *Racer = resolveRace(Now))
        return *Racer;
    const Option *Free = pickIf(
        Now, [&](const Option &Each) { return !Brief.isMarked(Each.Site); });
    return Free ? *Free : Chance.among(Now.Ordinary);
  }

  const Option *resolveRace(const Decision &Now) {
    for (const Option &First : Now.Ordinary) {
      if (!Brief.isMarked(First.Site))
        continue;
      const Option *Second =
          pickIf(Now, [&](const Option &Each) { return race(First, Each); });
      if (Second) {
        HasMet = true;
        return Chance.oneIn(2) ? &First : Second;
      }
    }
    return nullptr;
  }

  bool race(const Option &A, const Option &B) const {
    return &A != &B && Brief.isMarked(B.Site) &&
           (A.Site != B.Site || Brief.Marks.size() == 1) &&
           areDependent(A.Kind, B.Kind, A.Object == B.Object);
  }

  bool HasMet = false;
};

} // namespace

Strategy &makePostponer(const Briefing &Given) {
  return *create<Postponer>(Given);
}

} // namespace racewindow
