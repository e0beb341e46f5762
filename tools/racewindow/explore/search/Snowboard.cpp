// Snowboard (Gong, Altinbuken, Fonseca and Maniatis, SOSP 2021). Each test runs
// alone from the same start. Where one writes what another reads, the two may
// communicate. These overlaps are clustered by their pair of instructions, and
// the smallest clusters are tried first: the two tests run at once, with
// threads switched around those instructions.
//
// In a program without a suite, its threads take the place of the tests.
#include "explore/search/Search.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"

#include <deque>
#include <map>

using namespace llvm;

namespace racewindow::tool {
namespace {

/// An access of one test, or of one thread.
struct Touch {
  uint32_t Unit;
  SiteId Site;
  bool Writes;
  Address At;
  uint32_t Size;
  uint64_t Value;
};

struct Cluster {
  SiteId Writer;
  SiteId Reader;

  /// The writing and the reading unit of each overlap.
  std::vector<std::pair<uint32_t, uint32_t>> Members;

  /// The reader saw just what the writer leaves, so the write may change
  /// nothing.
  bool IsIdle = true;
};

class Snowboard final : public Search {
public:
  explicit Snowboard(const Profile &Known) : Chance(Known.newDice()) {}

  std::optional<Trial> next() override {
    if (Started < std::max(SuiteSize, 1U))
      return profile(Started++);
    if (Profiled < Started)
      return std::nullopt;
    if (Round.empty()) {
      planRound();
      // Threads do different things in different schedules.
      if (Round.empty() || (!SuiteSize && Rounds > 1))
        return explorer();
    }
    Trial Next = std::move(Round.front());
    Round.pop_front();
    return Next;
  }

  void learn(const Run &Ended) override {
    SuiteSize = Ended.Outcome.SuiteSize;
    if (!Ended.Asked.Planned.LogsAccesses)
      return;
    Profiled = std::min(Profiled + 1, Started);
    for (const TracedAccess &Each : Ended.Accesses) {
      if (Each.Kind == AccessKind::Free ||
          (SuiteSize && (Each.IsLocal || !Each.Task)))
        continue;
      add({SuiteSize ? static_cast<uint32_t>(Ended.Asked.Tag) : Each.Task,
           Each.Site, isWrite(Each.Kind), Each.At, Each.Size, Each.Value});
    }
  }

  void describe(std::vector<std::string> &Lines) const override {
    Lines.push_back(
        ("found " + Twine(Clusters.size()) +
         " clusters of potential communications between " +
         (SuiteSize ? Twine(SuiteSize) + " tests" : Twine("threads")))
            .str());
  }

private:
  static constexpr size_t TriesOfCluster = 4;

  static Choice value(uint32_t Number) { return {Choice::Type::Value, Number}; }

  // The first run takes the defaults, which are the first test, alone.
  static Trial profile(uint32_t Test) {
    Trial Next;
    Next.Planned.LogsAccesses = true;
    Next.Tag = Test;
    if (Test)
      Next.Script = {value(Test), value(0)};
    return Next;
  }

  Trial explorer() const {
    Trial Next;
    Next.Planned.Strategy = StrategyKind::Random;
    Next.Planned.LogsAccesses = !SuiteSize;
    return Next;
  }

  void add(const Touch &New) {
    constexpr uint32_t MostBytes = 4096;
    const Address Last = New.At + std::min(New.Size, MostBytes) - 1;
    for (Address Word = New.At / 8; Word <= Last / 8; ++Word) {
      SmallVector<Touch, 1> &Touches = ByWord[Word];
      if (any_of(Touches, [&](const Touch &Old) {
            return Old.Unit == New.Unit && Old.Site == New.Site &&
                   Old.At == New.At && Old.Writes == New.Writes;
          }))
        continue;
      for (const Touch &Old : Touches)
        if (Old.Unit != New.Unit && Old.Writes != New.Writes &&
            Old.At < New.At + New.Size && New.At < Old.At + Old.Size)
          addOverlap(New.Writes ? New : Old, New.Writes ? Old : New);
      Touches.push_back(New);
    }
  }

  void addOverlap(const Touch &Write, const Touch &Read) {
    Cluster &Into = Clusters[{Write.Site, Read.Site}];
    Into.Writer = Write.Site;
    Into.Reader = Read.Site;
    Into.Members.emplace_back(Write.Unit, Read.Unit);
    Into.IsIdle &= Write.At == Read.At && Write.Size == Read.Size &&
                   Write.Value == Read.Value;
  }

  void planRound() {
    ++Rounds;
    SmallVector<const Cluster *> Order;
    for (const auto &[Sites, Each] : Clusters)
      Order.push_back(&Each);
    sort(Order, [](const Cluster *A, const Cluster *B) {
      return std::tuple(A->IsIdle, A->Members.size(), A->Writer, A->Reader) <
             std::tuple(B->IsIdle, B->Members.size(), B->Writer, B->Reader);
    });
    for (const Cluster *Each : Order) {
      for (size_t Try = 0; Try < TriesOfCluster; ++Try) {
        Trial &Next = Round.emplace_back();
        Next.Planned.Strategy = StrategyKind::Hint;
        Next.Points = Next.Marks = {Each->Writer, Each->Reader};
        const auto [Writer, Reader] = Chance.among(Each->Members);
        if (SuiteSize)
          Next.Script = {value(Writer),
                         value((Reader + SuiteSize - Writer) % SuiteSize)};
      }
    }
  }

  Dice Chance;
  uint32_t SuiteSize = 0;
  uint32_t Started = 0;
  uint32_t Profiled = 0;
  uint64_t Rounds = 0;
  DenseMap<Address, SmallVector<Touch, 1>> ByWord;
  std::map<std::pair<SiteId, SiteId>, Cluster> Clusters;
  std::deque<Trial> Round;
};

} // namespace

SearchPointer makeSnowboard(const Profile &Known) {
  return std::make_unique<Snowboard>(Known);
}

} // namespace racewindow::tool
