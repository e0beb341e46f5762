// The searches that draw each run afresh. Their algorithms are in the runtime's
// strategies; here they get their parameters.
#include "explore/search/Search.h"
#include "explore/search/Sharing.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

class Sampler : public Search {
public:
  Sampler(const Profile &Given, StrategyKind Which)
      : Known(Given), Kind(Which) {}

  std::optional<Trial> next() override {
    constexpr uint32_t Depths[] = {2, 3, 1, 3, 4, 2, 3, 5};
    Trial Next;
    Next.Planned.Strategy = Kind;
    Next.Planned.Depth = Known.Chosen.Depth
                             ? Known.Chosen.Depth
                             : Depths[Runs++ % std::size(Depths)];
    return Next;
  }

protected:
  const Profile &Known;

private:
  StrategyKind Kind;
  size_t Runs = 0;
};

/// Learns the communication points, and counts them in place of all steps.
class Ski final : public Sampler {
public:
  explicit Ski(const Profile &Given) : Sampler(Given, StrategyKind::Ski) {}

  std::optional<Trial> next() override {
    std::optional<Trial> Next = Sampler::next();
    Next->Planned.LearnsCommunication = true;
    Next->Planned.ExpectedSteps = MostPoints;
    append_range(Next->Points, Known.CommunicatingSites);
    append_range(Next->Marks, Contexts);
    return Next;
  }

  void learn(const Run &Ended) override {
    for (const ObjectHistory &Steps : sharedObjects(Ended))
      for (const Option *Step : Steps)
        Contexts.insert(Step->Context);
    MostPoints = std::max<uint32_t>(
        MostPoints, count_if(Ended.taken(), [&](const TraceEntry &Each) {
          return !Each.Taken.Is.isValue() && Contexts.count(Each.Taken.Context);
        }));
  }

private:
  std::set<uint64_t> Contexts;
  uint32_t MostPoints = 1;
};

/// Picks a location, and counts each thread's accesses to it, in the last run.
class Surw final : public Sampler {
public:
  explicit Surw(const Profile &Given)
      : Sampler(Given, StrategyKind::Surw), Chance(Given.newDice()) {}

  std::optional<Trial> next() override {
    std::optional<Trial> Next = Sampler::next();
    Next->Planned.Target = Target;
    Next->Weights = Weights;
    return Next;
  }

  void observe(const Run &Ended) override { learn(Ended); }

  // The paper weighs locations by their accesses. Every other run here weighs
  // them by having several writers, so that one hot lock does not hide the
  // rest.
  void learn(const Run &Ended) override {
    const std::vector<ObjectHistory> Shared = sharedObjects(Ended);
    const bool GoesByAccesses = Chance.oneIn(2);
    const ObjectHistory *Picked = nullptr;
    uint64_t Total = 0;
    for (const ObjectHistory &Steps : Shared) {
      const uint64_t Weight = GoesByAccesses             ? Steps.size()
                              : hasSeveralWriters(Steps) ? 8
                                                         : 1;
      if (Chance.below(Total += Weight) < Weight)
        Picked = &Steps;
    }
    if (!Picked)
      return;
    Target = Picked->front()->Object;
    Weights.assign(Ended.Outcome.TaskCount, 0);
    for (const Option *Step : *Picked)
      ++Weights[Step->Is.number()];
  }

private:
  static bool hasSeveralWriters(const ObjectHistory &Steps) {
    const auto Writes = [](const Option *Step) {
      return writesValue(Step->Kind);
    };
    const Choice First = (*find_if(Steps, Writes))->Is;
    return any_of(Steps, [&](const Option *Step) {
      return Writes(Step) && Step->Is != First;
    });
  }

  Dice Chance;
  Address Target = 0;
  std::vector<uint32_t> Weights;
};

class InversionChaser final : public Sampler {
public:
  explicit InversionChaser(const Profile &Given)
      : Sampler(Given, StrategyKind::Postpone) {}

  std::optional<Trial> next() override {
    if (Known.InvertedSites.empty())
      return std::nullopt;
    std::optional<Trial> Next = Sampler::next();
    append_range(Next->Marks, Known.InvertedSites);
    return Next;
  }
};

} // namespace

SearchPointer makeRandom(const Profile &Known) {
  return std::make_unique<Sampler>(Known, StrategyKind::Random);
}

SearchPointer makePct(const Profile &Known) {
  return std::make_unique<Sampler>(Known, StrategyKind::Pct);
}

SearchPointer makeSki(const Profile &Known) {
  return std::make_unique<Ski>(Known);
}

SearchPointer makeSurw(const Profile &Known) {
  return std::make_unique<Surw>(Known);
}

SearchPointer makeInversionChaser(const Profile &Known) {
  return std::make_unique<InversionChaser>(Known);
}

} // namespace racewindow::tool
