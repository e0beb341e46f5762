// Snowboard's scheduler (Gong, Altinbuken, Fonseca and Maniatis, SOSP 2021).
// Threads run undisturbed, but may be switched just before and just after the
// marked instructions of one potential memory communication. "After" lasts
// beyond any unlocks, since the other thread cannot act until the access's
// locks are released.
#include "schedule/strategy/Strategy.h"

namespace racewindow {
namespace {

class HintFollower final : public RandomizedStrategy {
public:
  using RandomizedStrategy::RandomizedStrategy;

private:
  const Option &pickThread(const Decision &Now) override {
    const Option *Picked =
        pickIf(Now, [&](const Option &Each) { return Each.Is == Running; });
    if (!Picked) {
      Picked = &Chance.among(Now.Ordinary);
    } else if (isNearHint(*Picked) && Chance.oneIn(2)) {
      if (const Option *Other = pickIf(
              Now, [&](const Option &Each) { return Each.Is != Running; }))
        Picked = Other;
    }
    bool &IsAfter = entryFor(IsAfterHint, *Picked);
    if (Brief.isMarked(Picked->Site))
      IsAfter = true;
    else if (Picked->Kind != StepKind::Unlock && !isPlainAccess(Picked->Kind))
      IsAfter = false;
    Running = Picked->Is;
    return *Picked;
  }

  bool isNearHint(const Option &Step) {
    return Brief.isMarked(Step.Site) ||
           (entryFor(IsAfterHint, Step) && Step.Kind != StepKind::Unlock);
  }

  Choice Running;
  Vector<bool> IsAfterHint;
};

} // namespace

Strategy &makeHintFollower(const Briefing &Given) {
  return *create<HintFollower>(Given);
}

} // namespace racewindow
