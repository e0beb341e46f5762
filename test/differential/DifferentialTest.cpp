// Runs seeded programs through the detector and through a naive checker.
// DIFFERENTIAL_SEEDS in the environment sets how many.
#include "Generator.h"
#include "Subject.h"

#include "detect/VectorClock.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace racewindow::test {
namespace {

constexpr unsigned StepsPerSeed = 20000;
constexpr unsigned MaxExplained = 3;

struct Totals {
  unsigned FirstRaces;
  unsigned Missed;
  unsigned False;
  Coverage Reached;
};

void runSeed(unsigned Seed, const Tuning &Settings, bool ShowsMisses,
             Totals &Sum) {
  startSubject(Settings);
  // Two seeds in three start just short of 32 bits, or near the limits.
  if (Seed % 3 == 1)
    ageSubject(UINT32_MAX - 1000, UINT32_MAX - 100);
  if (Seed % 3 == 2)
    ageSubject(uint64_t{1} << 59, MaxTime - (4 * StepsPerSeed));
  Oracle Judge;
  Generator Program(Seed);
  for (unsigned I = 0; I < StepsPerSeed; ++I) {
    const Step Next = Program.next(Judge);
    const std::vector<Claim> Claims = runOnSubject(Next);
    const Oracle::Verdict Is = Judge.run(Next, Claims);
    Sum.FirstRaces += Is.FirstRacingByte.has_value();
    if (Is.FalseClaim && Sum.False++ < MaxExplained) {
      std::cerr << "seed " << Seed << ", step " << I
                << ": false race with code " << Is.FalseClaim->EarlierCode
                << " on byte " << Is.FalseClaim->Byte << '\n';
      Judge.explain(std::cerr, Is.FalseClaim->Byte, Next.Thread);
    }
    if (Is.FirstRacingByte && Claims.empty() && Sum.Missed++ < MaxExplained &&
        ShowsMisses) {
      std::cerr << "seed " << Seed << ", step " << I << ": missed race on byte "
                << *Is.FirstRacingByte << '\n';
      Judge.explain(std::cerr, *Is.FirstRacingByte, Next.Thread);
    }
  }
  Sum.Reached.ThroughGates += subjectCoverage().ThroughGates;
  Sum.Reached.OnSharedPages += subjectCoverage().OnSharedPages;
  Sum.Reached.HotAtomics += subjectCoverage().HotAtomics;
  Sum.Reached.RecalledRaces += subjectCoverage().RecalledRaces;
}

/// Each seed runs in a process of its own, for a fresh detector.
Totals runSeeds(const Tuning &Settings, bool ShowsMisses = true) {
  const char *Wanted = std::getenv("DIFFERENTIAL_SEEDS");
  const unsigned Seeds = Wanted ? std::stoul(Wanted) : 30;
  auto *Sum = static_cast<Totals *>(mmap(nullptr, sizeof(Totals),
                                         PROT_READ | PROT_WRITE,
                                         MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  for (unsigned Seed = 1; Seed <= Seeds; ++Seed) {
    if (fork() == 0) {
      runSeed(Seed, Settings, ShowsMisses, *Sum);
      _exit(0);
    }
    int Status = -1;
    wait(&Status);
    EXPECT_EQ(Status, 0) << "seed " << Seed;
  }
  EXPECT_GT(Sum->FirstRaces, 10 * Seeds);
  EXPECT_EQ(Sum->False, 0U);
  return *Sum;
}

void expectEveryShortcut(const Totals &Sum) {
  EXPECT_GT(Sum.Reached.ThroughGates, 1000U);
  EXPECT_GT(Sum.Reached.OnSharedPages, 1000U);
  EXPECT_GT(Sum.Reached.HotAtomics, 1000U);
  EXPECT_GT(Sum.Reached.RecalledRaces, 10U);
}

TEST(Differential, ExactModeFindsEveryRaceAndNoOther) {
  const Totals Sum = runSeeds({.Exact = true});
  EXPECT_EQ(Sum.Missed, 0U);
  EXPECT_EQ(Sum.Reached.ThroughGates + Sum.Reached.OnSharedPages, 0U);
}

TEST(Differential, DefaultModeFindsEveryRaceAndNoOther) {
  EXPECT_EQ(runSeeds({}).Missed, 0U);
}

TEST(Differential, GatesLoseNothingWhileTheLogLasts) {
  const Totals Sum = runSeeds({.ExactBudget = 0, .ColdRuns = 1});
  EXPECT_EQ(Sum.Missed, 0U);
  expectEveryShortcut(Sum);
}

TEST(Differential, CollidingGatesLoseNothing) {
  const Totals Sum = runSeeds({.Gates = 4, .ExactBudget = 0, .ColdRuns = 1});
  EXPECT_EQ(Sum.Missed, 0U);
  expectEveryShortcut(Sum);
}

TEST(Differential, ShortLogsLoseRacesButInventNone) {
  for (const uint32_t Words : {16, 128}) {
    const Totals Sum = runSeeds(
        {.LogWords = Words, .Gates = 4, .ExactBudget = 0, .ColdRuns = 1},
        false);
    EXPECT_GT(Sum.Missed, 0U);
    expectEveryShortcut(Sum);
  }
}

} // namespace
} // namespace racewindow::test
