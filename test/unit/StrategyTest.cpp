// The randomized strategies, on programs that are only lists of steps.
#include "schedule/strategy/Strategy.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>
#include <string>
#include <vector>

using namespace racewindow;

namespace {

/// One string for each thread, with a letter for each step. A dot touches
/// nothing shared, and every other letter updates one location.
using Program = std::vector<std::string>;
constexpr Address Shared = 1;
constexpr uint32_t SharedContext = 7;

/// The letters, in the order in which they ran.
std::string run(const Program &Threads, const Briefing &Given) {
  Strategy &Chooser = makeStrategy(Given);
  std::vector<size_t> Done(Threads.size());
  std::string Order;
  for (;;) {
    std::vector<Option> Options;
    for (uint32_t Id = 0; Id < Threads.size(); ++Id) {
      if (Done[Id] == Threads[Id].size())
        continue;
      const bool IsShared = Threads[Id][Done[Id]] != '.';
      Options.push_back({.Object = IsShared ? Shared : 2 + Id,
                         .Context = IsShared ? SharedContext : 0,
                         .Is = Choice(Choice::Type::Run, Id),
                         .Kind = StepKind::Update});
    }
    if (Options.empty())
      return Order;
    const uint32_t Id =
        Chooser.choose({Options, {}, Options.data()}).Is.number();
    if (const char Letter = Threads[Id][Done[Id]++]; Letter != '.')
      Order += Letter;
  }
}

constexpr unsigned Runs = 20'000;

std::map<std::string, double> shares(const Program &Threads, Plan Planned,
                                     std::span<const uint32_t> Weights = {}) {
  constexpr uint64_t Marks[] = {SharedContext};
  std::map<std::string, double> Share;
  for (Planned.Seed = 0; Planned.Seed < Runs; ++Planned.Seed)
    Share[run(Threads, {Planned, Marks, Weights, {}})] += 1.0 / Runs;
  return Share;
}

Plan planFor(StrategyKind Kind, uint32_t Steps = 1, uint32_t Depth = 1) {
  Plan Planned;
  Planned.Strategy = Kind;
  Planned.ExpectedSteps = Steps;
  Planned.Depth = Depth;
  Planned.Target = Shared;
  return Planned;
}

uint32_t stepsOf(const Program &Threads) {
  return std::accumulate(Threads.begin(), Threads.end(), std::string()).size();
}

/// The bug is that the letters run in alphabetical order.
double pctRate(const Program &Threads, uint32_t Depth) {
  return shares(Threads, planFor(StrategyKind::Pct, stepsOf(Threads),
                                 Depth))[std::string("abcde", Depth + 1)];
}

double pctBound(const Program &Threads, uint32_t Depth) {
  return 1 / (Threads.size() * std::pow(stepsOf(Threads), Depth - 1));
}

TEST(Pct, MeetsItsBoundAtEachDepth) {
  const Program Bugs[] = {{"............a", "b....", "....."},
                          {"......a.c..", "..b..", "...."},
                          {"..a.c.", ".b.d", ".."},
                          {"ace", "bd", "."}};
  for (uint32_t Depth = 1; Depth <= std::size(Bugs); ++Depth) {
    const double Rate = pctRate(Bugs[Depth - 1], Depth);
    const double Bound = pctBound(Bugs[Depth - 1], Depth);
    EXPECT_GE(Rate, Bound) << "at depth " << Depth;
    RecordProperty("depth" + std::to_string(Depth),
                   std::to_string(Rate) + " against " + std::to_string(Bound));
  }
}

TEST(Pct, FindsNothingDeeperThanItsDepth) {
  const Program Bug = {"..a.c.", ".b.d"};
  EXPECT_EQ(shares(Bug, planFor(StrategyKind::Pct, stepsOf(Bug), 2))["abcd"],
            0);
}

TEST(Pct, HoldsAThreadBackWhereARandomWalkCannot) {
  const Program Bug = {std::string(30, '.') + "a", "b"};
  EXPECT_NEAR(pctRate(Bug, 1), 0.5, 0.02);
  EXPECT_EQ(shares(Bug, planFor(StrategyKind::Random))["ab"], 0);
}

TEST(Ski, SpendsItsChangePointsOnCommunication) {
  const std::string Private(40, '.');
  const Program Bug = {Private + "ac" + Private, Private + "b"};
  const double Ski = shares(Bug, planFor(StrategyKind::Ski, 3, 2))["abc"];
  EXPECT_NEAR(Ski, 1.0 / (2 * 3), 0.02);
  EXPECT_GT(Ski, 20 * pctRate(Bug, 2));
}

TEST(Surw, MakesEveryInterleavingOfTheTargetEquallyLikely) {
  const Program Threads = {"..........a", "b.b.b.b", "c"};
  constexpr uint32_t Accesses[] = {1, 4, 1};
  const auto Share = shares(Threads, planFor(StrategyKind::Surw), Accesses);
  ASSERT_EQ(Share.size(), 30U);
  for (const auto &[Order, Part] : Share)
    EXPECT_NEAR(Part, 1.0 / 30, 0.006) << Order;
}

} // namespace
