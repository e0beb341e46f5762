#include "explore/search/Profile.h"

#include "llvm/ADT/STLExtras.h"

#include <bit>

namespace racewindow::tool {

// A thread that waits by spinning repeats states too, but not for long.
static bool repeatsItself(const Run &Ended) {
  constexpr size_t Window = 1000;
  if (Ended.Trace.size() < Ended.Asked.Planned.FirstListed + (2 * Window))
    return false;
  std::set<uint64_t> States;
  for (const TraceEntry &Each : Ended.Trace.take_back(Window))
    States.insert(Each.State);
  return States.size() < Window / 4;
}

bool Profile::isSizing(const Run &Ended) const {
  return !LongestLength && CutCount <= 1 && Ended.Outcome.Is == RunEnd::Cut &&
         (Ended.Asked.Planned.FreezesClock ||
          (!CutCount && !Ended.Asked.Planned.HashesStates &&
           Ended.Trace.size() < Chosen.StepLimit));
}

bool Profile::learn(const Run &Ended) {
  ReadsClock |= Ended.Outcome.ReadsClock;
  OffersSignal |= Ended.Outcome.OffersSignal;
  HasMergedRaces |= Ended.Outcome.HasMergedPoints &&
                    (Chosen.Model.IgnoresRaces || !RacySites.empty());
  MostTasks = std::max(MostTasks, Ended.Outcome.TaskCount);
  if (Ended.Asked.Planned.FreezesClock) {
    HasCycles |= repeatsItself(Ended);
    return false;
  }
  if (Ended.Outcome.Is == RunEnd::Exited) {
    const uint32_t Length = std::max<size_t>(Ended.Trace.size(), 1);
    FirstLength = FirstLength ? FirstLength : Length;
    LongestLength = std::max(LongestLength, Length);
  }
  CutCount +=
      Ended.Outcome.Is == RunEnd::Cut && !Ended.Asked.Planned.HashesStates;

  const size_t RacyBefore = RacySites.size();
  for (const LearnedSite &Each : Ended.Learned) {
    if (Each.Is == LearnedSite::Type::Racy)
      RacySites.insert(Each.Site);
    else if (Each.Is == LearnedSite::Type::Communicating)
      CommunicatingSites.insert(Each.Site);
    else if (Each.Is == LearnedSite::Type::Inverted)
      InvertedSites.insert(Each.Site);
  }
  return RacySites.size() != RacyBefore;
}

// A program that ends gets ample room. If the first run does not end soon, and
// its states are not seen to repeat, the next gets all that the user allows. An
// endless program mostly gets short runs, and twice the length half as often.
uint32_t Profile::stepLimit() const {
  uint64_t Limit = Chosen.StepLimit;
  if (LongestLength)
    Limit = std::max<uint64_t>(50'000, uint64_t{20} * LongestLength);
  else if (!CutCount)
    Limit = 10'000;
  else if (CutCount > 1 || HasCycles)
    Limit = uint64_t{256} << std::countr_zero(CutCount);
  return std::min<uint64_t>(Limit, Chosen.StepLimit);
}

void Profile::complete(Trial &Next) {
  Plan &Planned = Next.Planned;
  Planned.Model = Chosen.Model;
  Planned.Seed = newDice().roll();
  Planned.Patience = Plan::LeastPatience + (2 * FirstLength);
  if (Planned.StepLimit == NoStep)
    Planned.StepLimit = std::min<size_t>(
        std::max<size_t>(stepLimit(), Next.Script.size() + 1), MaxSteps);
  if (!Planned.ExpectedSteps)
    Planned.ExpectedSteps =
        LongestLength ? LongestLength : std::min(Planned.StepLimit, 256U);
  llvm::append_range(Next.Points, RacySites);
}

std::vector<std::string> assumptionsOf(const Profile &Known) {
  const Rules &Model = Known.Chosen.Model;
  std::vector<std::string> Lines = {
      "assuming that these arguments and this input decide what the program "
      "does, and that threads share state only in instrumented code",
      Model.HasWeakMemory
          ? "assuming that no load reads a store which depends on it"
          : "assuming sequentially consistent atomics (see --memory-model)",
      Model.HasSpuriousWakeUps
          ? "assuming at most one spurious wake-up for each thread"
          : "assuming no spurious wake-ups"};
  if (Model.Signal)
    Lines.emplace_back("assuming one signal");
  if (Known.ReadsClock)
    Lines.emplace_back("assuming that time passes only in sleeps, timeouts and "
                       "readings of the clock");
  return Lines;
}

} // namespace racewindow::tool
