// Iterative context bounding (Musuvathi and Qadeer, PLDI 2007): every schedule
// with c preemptions runs before any with c+1. A run follows its script and
// then preempts nobody; each option that it passes by becomes a script of its
// own. A spurious wake-up, a signal or an older store costs as much as a
// preemption.
#include "explore/search/Search.h"

#include "llvm/ADT/Twine.h"

#include <queue>

using namespace llvm;

namespace racewindow::tool {
namespace {

class Icb final : public Search {
public:
  explicit Icb(const Settings &Given) : Chosen(Given) {}

  std::optional<Trial> next() override {
    Trial Next;
    Next.Planned.ListsOptions = true;
    if (std::exchange(HasStarted, true)) {
      if (Open.empty() || (Running && Open.top().Cost > Bound))
        return std::nullopt;
      const Branch Taken = Open.top();
      Open.pop();
      const std::vector<Choice> &Base = Schedules[Taken.Schedule];
      Next.Script.assign(Base.begin(), Base.begin() + Taken.Position);
      Next.Script.push_back(Taken.Is);
      Next.Tag = Bound = Taken.Cost;
    }
    ++Running;
    return Next;
  }

  void learn(const Run &Ended) override {
    --Running;
    // The first run of all may have had too little room.
    if (Ended.Outcome.Is == RunEnd::Cut && Ended.Asked.Script.empty() &&
        !std::exchange(HasRetried, true)) {
      HasStarted = false;
      return;
    }
    HasDropped |= Ended.Outcome.Is != RunEnd::Exited;
    IsPruned |= Ended.Outcome.IsPruned || Ended.Outcome.Is != RunEnd::Exited;
    if (Stored + (Open.size() * sizeof(Branch)) > MemoryLimit) {
      IsPruned = HasDropped = true;
      return;
    }
    const size_t Before = Open.size();
    for (size_t At = Ended.Asked.Script.size(); At < Ended.taken().size(); ++At)
      branchAt(Ended, At);
    if (Open.size() != Before) {
      Schedules.push_back(Ended.choices());
      Stored += Ended.Trace.size() * sizeof(Choice);
    }
  }

  bool isComplete() const override {
    return HasStarted && !Running && Open.empty() && !IsPruned &&
           Chosen.ShardCount == 1;
  }

  void describe(std::vector<std::string> &Lines) const override {
    if (Bound && !HasDropped && !isComplete() && Chosen.ShardCount == 1)
      Lines.push_back(("tried every fair schedule with at most " +
                       Twine(Bound - (Running || !Open.empty())) +
                       " preemptions")
                          .str());
  }

private:
  static constexpr size_t MemoryLimit = size_t{1} << 30;

  /// The first Position choices of a schedule that ran, and then another one.
  struct Branch {
    uint32_t Cost;
    uint32_t Position;
    uint32_t Schedule;
    Choice Is;

    // Early branches come first: they are few, and they change the most.
    bool operator<(const Branch &Other) const {
      return std::tuple(Other.Cost, Other.Position, Other.Schedule,
                        Other.Is.bits()) <
             std::tuple(Cost, Position, Schedule, Is.bits());
    }
  };

  void branchAt(const Run &Ended, uint32_t At) {
    const Option &Taken = Ended.Trace[At].Taken;
    // No other thread can tell whether this one has just started, or has ended.
    const bool IsFutile =
        !Ended.Outcome.HasInvariants &&
        (Taken.Kind == StepKind::End ||
         (At && Ended.Trace[At - 1].Taken.Kind == StepKind::Start));
    for (const Option &Each : Ended.optionsAt(At)) {
      if (Each.Is == Taken.Is || Each.Rank >= Standing::HeldBack ||
          (Each.IsPreemption && IsFutile))
        continue;
      // Shards deal out the branches of the one run that they have in common.
      if (Ended.Asked.Script.empty() &&
          Dealt++ % Chosen.ShardCount != Chosen.Shard)
        continue;
      Open.push({static_cast<uint32_t>(Ended.Asked.Tag + Each.cost()), At,
                 static_cast<uint32_t>(Schedules.size()), Each.Is});
    }
  }

  const Settings &Chosen;
  std::priority_queue<Branch> Open;
  std::vector<std::vector<Choice>> Schedules;
  size_t Stored = 0;
  size_t Dealt = 0;
  unsigned Running = 0;
  uint32_t Bound = 0;
  bool HasStarted = false;
  bool HasRetried = false;
  bool IsPruned = false;
  bool HasDropped = false;
};

} // namespace

SearchPointer makeIcb(const Profile &Known) {
  return std::make_unique<Icb>(Known.Chosen);
}

} // namespace racewindow::tool
