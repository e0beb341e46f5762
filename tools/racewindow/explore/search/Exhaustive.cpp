// The searches that build the whole graph of states.
#include "explore/search/GraphSearch.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

/// Finds the plain accesses that share memory between threads, over many runs.
class SharingMap {
public:
  void learn(const Run &Ended) {
    uint32_t Time = 0;
    TaskId Created = 0;
    for (const TracedAccess &Each : Ended.Accesses) {
      for (; Time < std::min<size_t>(Each.Time, Ended.Trace.size()); ++Time)
        Created += Ended.Trace[Time].Taken.Kind == StepKind::Create;
      if (Each.Kind == AccessKind::Free)
        continue;
      const Use New{Each.Site, Each.Task, Each.Task ? UINT32_MAX : Created,
                    Each.Kind};
      for (Address Word = Each.At / 8; Word <= (Each.At + Each.Size - 1) / 8;
           ++Word)
        add(ByWord[Word], New);
    }
  }

  std::set<SiteId> Sites;

private:
  struct Use {
    SiteId Site;
    TaskId Task;

    /// Threads after this one start after the access.
    TaskId LastConcurrent;
    AccessKind Kind;

    bool operator==(const Use &) const = default;
  };

  void add(SmallVector<Use, 1> &Uses, const Use &New) {
    if (is_contained(Uses, New))
      return;
    for (const Use &Old : Uses)
      if (Old.Task != New.Task && conflicts(Old.Kind, New.Kind) &&
          New.Task <= Old.LastConcurrent && Old.Task <= New.LastConcurrent)
        Sites.insert({Old.Site, New.Site});
    Uses.push_back(New);
  }

  DenseMap<Address, SmallVector<Use, 1>> ByWord;
};

/// Two ways to one state may differ in what happened before what, and so in
/// what would race later. A first pass ignores that, and finds the shared
/// accesses. If there are any, a second pass tells such states apart.
class Exhaustive final : public Search {
public:
  explicit Exhaustive(const Profile &Given) : Known(Given) {
    Trial Template;
    Template.Planned.LogsAccesses = true;
    Pass.emplace(Known.Chosen, GraphSearch::Aims{Template, {}});
  }

  std::optional<Trial> next() override {
    std::optional<Trial> Next = Pass->next();
    if (Next || !Pass->isComplete() || !needsSecondPass())
      return Next;
    IsSecondPass = true;
    Trial Template;
    Template.Planned.HashesOrder = true;
    append_range(Template.Marks, Shared.Sites);
    Pass.emplace(Known.Chosen, GraphSearch::Aims{Template, {}});
    return Pass->next();
  }

  void learn(const Run &Ended) override {
    Shared.learn(Ended);
    Pass->learn(Ended);
  }

  bool isComplete() const override {
    return Pass->isComplete() && !needsSecondPass();
  }

  void describe(std::vector<std::string> &Lines) const override {
    if (isComplete())
      Pass->describe(Lines);
  }

private:
  // Accesses that are known to race are scheduling points already.
  bool needsSecondPass() const {
    return !IsSecondPass && any_of(Shared.Sites, [&](SiteId Site) {
      return !Known.RacySites.count(Site);
    });
  }

  const Profile &Known;
  std::optional<GraphSearch> Pass;
  SharingMap Shared;
  bool IsSecondPass = false;
};

/// With the clock frozen, deadlines repeat and so can states. That proves
/// nothing, but a cycle that it finds is tested with the clock running.
class Timeless final : public Search {
public:
  explicit Timeless(const Profile &Given)
      : Known(Given), Frozen(Given.Chosen, frozen()) {}

  std::optional<Trial> next() override {
    return Known.ReadsClock ? Frozen.next() : std::nullopt;
  }
  void learn(const Run &Ended) override { Frozen.learn(Ended); }

private:
  static GraphSearch::Aims frozen() {
    GraphSearch::Aims Aims;
    Aims.Template.Planned.FreezesClock = true;
    return Aims;
  }

  const Profile &Known;
  GraphSearch Frozen;
};

} // namespace

SearchPointer makeExhaustive(const Profile &Known) {
  return std::make_unique<Exhaustive>(Known);
}

SearchPointer makeTimelessSearch(const Profile &Known) {
  return std::make_unique<Timeless>(Known);
}

} // namespace racewindow::tool
