// The fuzzing loop of RFF (Wolff, Shi, Duck, Mathur and Roychoudhury, ASPLOS
// 2024). An abstract schedule is a few constraints on which write a read sees.
// Each run mutates one from the corpus, and the mutant joins the corpus if it
// reached a new reads-from pair. Schedules whose outcome is common get no turn.
//
// Unlike the paper, a new constraint favours pairs that no run has shown yet.
#include "explore/search/Search.h"
#include "explore/search/Sharing.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

class ReadsFrom final : public Search {
public:
  explicit ReadsFrom(const Profile &Known) : Chance(Known.newDice()) {}

  std::optional<Trial> next() override {
    Trial Next;
    Next.Planned.Strategy = StrategyKind::ReadsFrom;
    if (!Objects.empty()) {
      Next.Constraints = pickParent().Constraints;
      mutate(Next.Constraints);
    }
    return Next;
  }

  void observe(const Run &Ended) override { learn(Ended); }

  void learn(const Run &Ended) override {
    const size_t SeenBefore = Seen.size();
    DenseSet<uint64_t> Pairs;
    for (const ObjectHistory &Steps : sharedObjects(Ended))
      notePairs(Steps, Pairs);
    uint64_t Outcome = 0;
    for (const uint64_t Pair : Pairs) {
      Outcome += Pair;
      Seen.insert(Pair);
    }
    ++Frequency[Outcome >> 1];
    ++Runs;
    if (Seen.size() != SeenBefore || Corpus.empty())
      Corpus.push_back({Ended.Asked.Constraints, Outcome >> 1});
  }

private:
  static constexpr size_t MostConstraints = 6;
  static constexpr size_t MostObjects = 1 << 16;

  struct Events {
    SmallSetVector<uint64_t, 4> Readers;
    SmallSetVector<uint64_t, 4> Writers;
  };

  struct Entry {
    std::vector<Constraint> Constraints;

    /// A hash of the reads-from pairs of its run.
    uint64_t Outcome;
  };

  // The top bit stays clear, since DenseMap reserves the highest keys.
  static uint64_t keyOf(uint64_t Reader, uint64_t Writer) {
    return mixHash(Reader, Writer) >> 1;
  }

  void notePairs(const ObjectHistory &Steps, DenseSet<uint64_t> &Pairs) {
    const Address Object = Steps.front()->Object;
    if (Objects.size() >= MostObjects && !Objects.contains(Object))
      return;
    Events &Known = Objects[Object];
    uint64_t LastWriter = 0;
    Known.Writers.insert(LastWriter);
    for (const Option *Step : Steps) {
      const uint64_t Event = eventOf(*Step);
      if (readsValue(Step->Kind)) {
        Known.Readers.insert(Event);
        Pairs.insert(keyOf(Event, LastWriter));
      }
      if (writesValue(Step->Kind))
        Known.Writers.insert(LastWriter = Event);
    }
  }

  const Entry &pickParent() {
    constexpr unsigned Draws = 4;
    const Entry *Parent = nullptr;
    for (unsigned I = 0; I < Draws; ++I) {
      Parent = &Chance.among(Corpus);
      if (Frequency[Parent->Outcome] * Frequency.size() <= Runs)
        break;
    }
    return *Parent;
  }

  /// The best of a few draws: unseen, and least often asked for.
  Constraint drawConstraint() {
    const unsigned Draws = Chance.oneIn(4) ? 1 : 16;
    Constraint Best;
    unsigned BestScore = UINT32_MAX;
    for (unsigned I = 0; I < Draws; ++I) {
      const auto &[Object, Known] =
          *(Objects.begin() + Chance.below(Objects.size()));
      if (Known.Readers.empty())
        continue;
      const Constraint Drawn{Object, Chance.among(Known.Readers),
                             Chance.among(Known.Writers)};
      const uint64_t Key = keyOf(Drawn.Reader, Drawn.Writer);
      const unsigned Score =
          Requests.lookup(Key) + (Seen.contains(Key) ? 3 : 0);
      if (Score < BestScore) {
        Best = Drawn;
        BestScore = Score;
      }
    }
    const uint64_t Key = keyOf(Best.Reader, Best.Writer);
    ++Requests[Key];
    Best.IsPositive = !Seen.contains(Key) || Chance.oneIn(2);
    return Best;
  }

  void mutate(std::vector<Constraint> &Constraints) {
    const bool IsFull = Constraints.size() == MostConstraints;
    if (Constraints.empty() || (!IsFull && Chance.oneIn(2))) {
      Constraints.push_back(drawConstraint());
      return;
    }
    Constraint &Picked = Chance.among(Constraints);
    if (Chance.oneIn(2))
      Picked = drawConstraint();
    else if (Chance.oneIn(2))
      Picked.IsPositive = !Picked.IsPositive;
    else
      Constraints.erase(Constraints.begin() + (&Picked - Constraints.data()));
  }

  Dice Chance;
  MapVector<Address, Events> Objects;
  std::vector<Entry> Corpus;
  DenseSet<uint64_t> Seen;
  DenseMap<uint64_t, unsigned> Requests;
  DenseMap<uint64_t, uint64_t> Frequency;
  uint64_t Runs = 0;
};

} // namespace

SearchPointer makeReadsFrom(const Profile &Known) {
  return std::make_unique<ReadsFrom>(Known);
}

} // namespace racewindow::tool
