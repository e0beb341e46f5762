// The half of a search that runs inside the program and makes each decision of
// one run. The half that plans runs is in `racewindow explore`.
#ifndef RACEWINDOW_SCHEDULE_STRATEGY_STRATEGY_H
#define RACEWINDOW_SCHEDULE_STRATEGY_STRATEGY_H

#include "schedule/Plan.h"
#include "schedule/strategy/Dice.h"
#include "support/Vector.h"

namespace racewindow {

/// The options are all values or all threads. Each list is in a fixed order, so
/// a seed fixes the run.
struct Decision {
  /// Never empty.
  std::span<const Option> Ordinary;

  /// Early and unusual options.
  std::span<const Option> Rare;

  /// The ordinary option that preempts nobody.
  const Option *Default;
};

/// A plan and the lists that go with it.
struct Briefing {
  const Plan &Planned;
  std::span<const uint64_t> Marks;
  std::span<const uint32_t> Weights;
  std::span<const Constraint> Constraints;

  bool isMarked(uint64_t Key) const {
    return std::binary_search(Marks.begin(), Marks.end(), Key);
  }
};

/// By itself it takes every default. It lasts as long as its process.
class Strategy {
public:
  virtual const Option &choose(const Decision &Now) { return *Now.Default; }

  /// Whether it has brought about what it aimed at.
  virtual bool hasMet() const { return false; }
};

/// Chooses values and rare options by chance, and leaves the choice among
/// threads to pickThread.
class RandomizedStrategy : public Strategy {
public:
  explicit RandomizedStrategy(const Briefing &Given);

  const Option &choose(const Decision &Now) final;

protected:
  virtual const Option &pickThread(const Decision &Now) {
    return Chance.among(Now.Ordinary);
  }

  /// One of the options that pass \p Test, or null.
  template <typename Predicate>
  const Option *pickIf(const Decision &Now, Predicate Test) {
    const Option *Picked = nullptr;
    size_t Seen = 0;
    for (const Option &Each : Now.Ordinary)
      if (Test(Each) && Chance.oneIn(++Seen))
        Picked = &Each;
    return Picked;
  }

  Briefing Brief;
  Dice Chance;

private:
  /// One decision in this many takes a rare option; 0 for none.
  uint64_t RareOdds;
};

/// A thread's entry in a table that grows as threads appear.
template <typename T> T &entryFor(Vector<T> &Table, const Option &Of) {
  if (Table.size() <= Of.Is.number())
    Table.resize(Of.Is.number() + 1);
  return Table[Of.Is.number()];
}

Strategy &makeStrategy(const Briefing &Given);

Strategy &makePct(const Briefing &Given);
Strategy &makeSurw(const Briefing &Given);
Strategy &makeReadsFrom(const Briefing &Given);
Strategy &makePostponer(const Briefing &Given);
Strategy &makeHintFollower(const Briefing &Given);

} // namespace racewindow

#endif
