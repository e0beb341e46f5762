#include "explore/search/Prediction.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <map>

using namespace llvm;

namespace racewindow::tool {
namespace {

using WeakClock = SmallVector<uint32_t, 4>;
using LockSet = SmallVector<Address, 2>;

void join(WeakClock &Into, const WeakClock &From) {
  Into.resize(std::max(Into.size(), From.size()));
  for (const auto &[Index, Time] : enumerate(From))
    Into[Index] = std::max(Into[Index], Time);
}

class Predictor {
public:
  explicit Predictor(size_t TaskCount) : Tasks(TaskCount) {
    for (const auto &[Id, Each] : enumerate(Tasks)) {
      Each.Clock.resize(TaskCount);
      Each.Clock[Id] = 1;
    }
  }

  void step(const Option &Taken) {
    using enum StepKind;
    if (Taken.Is.isValue())
      return;
    const TaskId Id = Taken.Is.number();
    Thread &Self = Tasks[Id];
    if (Taken.HasLocked)
      Self.Locks.push_back(Taken.Object);
    if (auto *Held = find(Self.Locks, Taken.Object);
        Taken.Kind == Unlock && Held != Self.Locks.end())
      Self.Locks.erase(Held);
    if (is_contained(
            {Join, Wait, Wake, Take, Load, OrderedLoad, Update, System},
            Taken.Kind))
      join(Self.Clock, Messages[Taken.Object]);
    if (is_contained({End, Wait, Notify, Post, Store, Update, System},
                     Taken.Kind))
      join(Messages[Taken.Object], Self.Clock);
    else if (Taken.Kind == Create && ++Created < Tasks.size())
      join(Tasks[Created].Clock, Self.Clock);
    ++Self.Clock[Id];
  }

  void access(const TracedAccess &New) {
    if (New.Kind == AccessKind::Free) {
      ByAddress.erase(ByAddress.lower_bound(New.At),
                      ByAddress.lower_bound(New.At + New.Size));
      return;
    }
    if (isAtomic(New.Kind))
      return;
    const Thread &Self = Tasks[New.Task];
    SmallVector<Past, 1> &Earlier = ByAddress[New.At];
    Past *Same = nullptr;
    for (Past &Old : Earlier) {
      if (Old.Task == New.Task && Old.Site == New.Site &&
          Old.Locks == Self.Locks)
        Same = &Old;
      const bool IsGuarded = any_of(Old.Locks, [&](Address Lock) {
        return is_contained(Self.Locks, Lock);
      });
      if (conflicts(Old.Kind, New.Kind) && Self.Clock[Old.Task] < Old.Time &&
          !IsGuarded)
        Pairs.insert(std::minmax(Old.Site, New.Site));
    }
    if (!Same)
      Same = &Earlier.emplace_back();
    *Same = {New.Site, New.Task, Self.Clock[New.Task], New.Kind, Self.Locks};
  }

  std::set<SitePair> Pairs;

private:
  struct Thread {
    WeakClock Clock;
    LockSet Locks;
  };

  struct Past {
    SiteId Site;
    TaskId Task;
    uint32_t Time;
    AccessKind Kind;
    LockSet Locks;
  };

  std::vector<Thread> Tasks;
  TaskId Created = 0;
  DenseMap<Address, WeakClock> Messages;
  std::map<Address, SmallVector<Past, 1>> ByAddress;
};

} // namespace

std::set<SitePair> predictRaces(const Run &Ended) {
  Predictor Hybrid(Ended.Outcome.TaskCount);
  size_t Time = 0;
  for (const TracedAccess &Each : Ended.Accesses) {
    for (; Time < std::min<size_t>(Each.Time, Ended.Trace.size()); ++Time)
      Hybrid.step(Ended.Trace[Time].Taken);
    Hybrid.access(Each);
  }
  return std::move(Hybrid.Pairs);
}

} // namespace racewindow::tool
