#include "explore/Simplify.h"

#include "Command.h"
#include "explore/Shrink.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace racewindow::tool {

static std::optional<Failure> failsAlike(const Run &Ended, const Failure &As) {
  if (Symptom::of(Ended) != As.Shown)
    return std::nullopt;
  return Failure::of(Ended, As.Shown);
}

Expected<std::optional<Failure>> confirm(const Target &Program,
                                         const Failure &Found) {
  Runner Alone(Program, 1);
  Runner::acknowledgeInterruption();
  Expected<std::optional<Run>> Ended =
      Alone.runOne(Found.trial(ScriptMode::Exact), Clock::time_point::max());
  if (!Ended)
    return Ended.takeError();
  if (!*Ended)
    return failure("interrupted before the failure (" + Found.Shown.describe() +
                   ") was confirmed");
  return failsAlike(**Ended, Found);
}

// A run that goes wrong here ends the simplifying, but the failure stands.
static std::optional<Run> tryRun(Runner &Pool, Trial Next, bool MayFork,
                                 Clock::time_point Deadline) {
  Next.Planned.MayFork = MayFork;
  return expectedToOptional(Pool.runOne(std::move(Next), Deadline))
      .value_or(std::nullopt);
}

static size_t longestFor(const Failure &Found) {
  return std::min<size_t>((2 * Found.Script.size()) + 1000, MaxSteps);
}

/// The first such failure that \p Order finds while its trials pass \p MayRun.
static std::optional<Failure>
findAgain(Runner &Pool, const Failure &Found, Search &Order, bool MayFork,
          function_ref<bool(const Trial &)> MayRun) {
  const Clock::time_point Deadline = Clock::now() + 5s;
  for (std::optional<Trial> Next; (Next = Order.next()) && MayRun(*Next);) {
    Next->Planned.Model = Found.Model;
    Next->Planned.StepLimit =
        std::min<size_t>(Next->Planned.StepLimit, longestFor(Found));
    Next->Points = Found.Points;
    const std::optional<Run> Ended =
        tryRun(Pool, std::move(*Next), MayFork, Deadline);
    if (!Ended)
      break;
    if (std::optional<Failure> Again = failsAlike(*Ended, Found))
      return Again;
    Order.learn(*Ended);
  }
  return std::nullopt;
}

static Failure rearrange(Runner &Pool, const Failure &Found, size_t Longest,
                         bool MayFork) {
  const Clock::time_point Deadline = Clock::now() + 5s;
  return shrink(Found, [&](std::vector<Choice> Script) {
    Trial Next = Found.trial(ScriptMode::Lenient);
    Next.Script = std::move(Script);
    Next.Planned.StepLimit = Longest;
    const std::optional<Run> Ended =
        tryRun(Pool, std::move(Next), MayFork, Deadline);
    return Attempt{Ended ? failsAlike(*Ended, Found) : std::nullopt, !Ended};
  });
}

Failure simplify(Runner &Pool, const Failure &Found, const Settings &Chosen,
                 bool MayFork) {
  if (Found.CycleStart != NoStep)
    return Found;
  const Profile Known(Chosen);
  if (Chosen.Strategy == "exhaustive")
    if (const std::optional<Failure> Shortest = findAgain(
            Pool, Found, *makeBreadthFirst(Known, Found.Script.size()), MayFork,
            [](const Trial &) { return true; }))
      return rearrange(Pool, *Shortest, Shortest->Script.size(), MayFork);

  const Failure Simple = rearrange(Pool, Found, longestFor(Found), MayFork);
  // Fewer preemptions may take quite another order, which in a small program a
  // short search finds. A trial's tag is its bound.
  constexpr size_t SmallLength = 100;
  // ICB has done that already, unless fairness forced switches on a long run.
  const bool IsFewest =
      Chosen.Strategy == "icb" && Found.Script.size() < Plan::LeastPatience;
  unsigned RunsLeft =
      Simple.Script.size() <= SmallLength && !IsFewest ? 2500 : 0;
  const std::optional<Failure> Fewer =
      findAgain(Pool, Simple, *makeIcb(Known), MayFork, [&](const Trial &Next) {
        return Simple.Preemptions > 1 && Next.Tag < Simple.Preemptions &&
               RunsLeft--;
      });
  return Fewer && Fewer->complexity() < Simple.complexity()
             ? rearrange(Pool, *Fewer, longestFor(Found), MayFork)
             : Simple;
}

} // namespace racewindow::tool
