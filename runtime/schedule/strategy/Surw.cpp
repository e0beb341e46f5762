// The selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury,
// ASPLOS 2025). The next access to the target goes to a thread with probability
// (its accesses left) / (all accesses left), which makes every interleaving of
// those accesses equally likely. All other steps are a plain random walk.
#include "schedule/strategy/Strategy.h"

namespace racewindow {
namespace {

class Surw final : public RandomizedStrategy {
public:
  explicit Surw(const Briefing &Given) : RandomizedStrategy(Given) {
    Left.append(Given.Weights);
    drawIntended();
  }

private:
  const Option &pickThread(const Decision &Now) override {
    const Option *Picked = pickIf(Now, [&](const Option &Each) {
      return !isInteresting(Each) || Each.Is.number() == Intended;
    });
    // The intended thread has ended, or needs one of the others to go first.
    if (!Picked)
      Picked = &pickByWeight(Now);
    if (isInteresting(*Picked)) {
      uint32_t &Count = entryFor(Left, *Picked);
      Count -= Count != 0;
      drawIntended();
    }
    return *Picked;
  }

  bool isInteresting(const Option &Step) const {
    return Step.Object == Brief.Planned.Target &&
           (readsValue(Step.Kind) || writesValue(Step.Kind));
  }

  void drawIntended() {
    uint64_t Total = 0;
    for (TaskId Id = 0; Id < Left.size(); ++Id)
      if (Left[Id] && Chance.below(Total += Left[Id]) < Left[Id])
        Intended = Id;
  }

  const Option &pickByWeight(const Decision &Now) {
    const Option *Picked = nullptr;
    uint64_t Total = 0;
    for (const Option &Each : Now.Ordinary) {
      const uint32_t Weight = std::max(entryFor(Left, Each), 1U);
      if (Chance.below(Total += Weight) < Weight)
        Picked = &Each;
    }
    return *Picked;
  }

  Vector<uint32_t> Left;
  TaskId Intended = 0;
};

} // namespace

Strategy &makeSurw(const Briefing &Given) { return *create<Surw>(Given); }

} // namespace racewindow
