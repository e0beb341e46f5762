// Makes up the steps of a concurrent program from a seed.
#ifndef RACEWINDOW_TEST_DIFFERENTIAL_GENERATOR_H
#define RACEWINDOW_TEST_DIFFERENTIAL_GENERATOR_H

#include "Oracle.h"

#include <random>

namespace racewindow::test {

/// The program goes through phases that differ in how many threads run, how
/// often they switch and synchronize, and how much memory they share. Most
/// steps that would race are left out, or no gate would ever open.
class Generator {
public:
  explicit Generator(unsigned Seed) : Random(Seed) {}

  Step next(const Oracle &Judge);

private:
  struct Phase {
    unsigned StepsLeft = 0;
    unsigned Threads;
    unsigned SwitchOdds;
    unsigned SyncOdds;
    unsigned WriteOdds;
    unsigned LifetimeOdds;
    unsigned AtomicOdds;
    unsigned Start;
    unsigned Size;
    unsigned Stagger; ///< How far apart the threads' areas start.
  };

  unsigned below(size_t Limit) { return Random() % Limit; }
  bool oneIn(unsigned Odds) { return below(Odds) == 0; }
  unsigned pick(std::initializer_list<unsigned> Choices) {
    return Choices.begin()[below(Choices.size())];
  }

  void startPhase();
  unsigned place(unsigned Size);
  Step propose();
  Step synchronize();
  Step call(AccessKind Kind);
  Step atomic();
  Step site();

  std::mt19937 Random;
  Phase Now = {};
  unsigned Running = 0;
  std::vector<Step> Planned; ///< Last first.
};

} // namespace racewindow::test

#endif
