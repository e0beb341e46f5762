#include "locks/CycleSearch.h"

namespace racewindow {
namespace {

// In list cells and witnesses visited.
constexpr int64_t CreditLimit = int64_t{1} << 22;
constexpr int64_t CreditPerSearch = 64;

int64_t Credit = CreditLimit;
uint64_t LastMark;

/// Whether there is any cycle, possible or not. This costs little, as it visits
/// the shared tails of held lists once.
bool leadsBack(const OrderEdge &New) {
  const uint64_t Visit = ++LastMark;
  Vector<HeldList *> Pending;
  Pending.push(New.Held);
  while (!Pending.empty() && Credit > 0) {
    HeldList *Held = Pending.back();
    Pending.pop();
    for (; Held && Held->Visit != Visit && --Credit > 0;
         Held = Held->Outer.get()) {
      Held->Visit = Visit;
      OrderNode &Lock = *Held->Lock.get();
      if (&Lock == New.Lock)
        return true;
      Credit -= static_cast<int64_t>(Lock.Nestings.size());
      if (Credit > 0 && std::exchange(Lock.Visit, Visit) != Visit)
        Lock.Nestings.forEach(
            [&](uint64_t, Nesting &Edge) { Pending.push(Edge.Held.get()); });
    }
  }
  return false;
}

/// Breadth first, from the holder of each lock to those who would wait for it.
class CycleSearch {
public:
  CycleSearch(const OrderEdge &New, bool Strict) : IsStrict(Strict) {
    Steps.push({New, 0});
  }

  Vector<OrderEdge> run() {
    for (; Current < Steps.size() && Credit > 0; ++Current) {
      markPath();
      for (const HeldList *Held = Steps[Current].Edge.Held; Held && Credit > 0;
           Held = Held->Outer.get()) {
        const OrderEdge &First = Steps[0].Edge;
        if (Held->Lock.get() != First.Lock)
          addWaitersFor(*Held);
        else if (!Held->IsShared || !First.IsShared)
          return std::move(Path);
      }
    }
    return {};
  }

private:
  struct Step {
    OrderEdge Edge;
    size_t Previous = 0;
  };

  /// Collects the edges that lead to the current one, and marks the locks that
  /// they hold: with HeldMark if only for reading, else with one more.
  void markPath() {
    HeldMark = LastMark + 1;
    LastMark += 2;
    Path.clear();
    for (size_t Index = Current; Index; Index = Steps[Index].Previous)
      Path.push(Steps[Index].Edge);
    Path.push(Steps[0].Edge);
    std::reverse(Path.begin(), Path.end());
    for (const OrderEdge &Edge : Path)
      for (HeldList *Held = Edge.Held; Held; Held = Held->Outer.get(), --Credit)
        Held->Lock->HeldMark = HeldMark + !Held->IsShared;
  }

  bool sharesOuterLockWithPath(const HeldList *Held) const {
    for (; Held; Held = Held->Outer.get(), --Credit)
      if (Held->Lock->HeldMark >= HeldMark + Held->IsShared)
        return true;
    return false;
  }

  bool mayOverlapPath(const Phase &Other) const {
    Credit -= static_cast<int64_t>(Path.size());
    return std::all_of(Path.begin(), Path.end(), [&](const OrderEdge &Edge) {
      return Edge.Seen->During->mayOverlap(Other);
    });
  }

  void addWaitersFor(const HeldList &Held) {
    Held.Lock->Nestings.forEach([&](uint64_t, Nesting &Wait) {
      if (--Credit <= 0 || (Wait.IsShared && Held.IsShared) ||
          (!IsStrict && sharesOuterLockWithPath(Wait.Held.get())))
        return;
      for (Witness &Seen : Wait.Witnesses) {
        if (Seen.Visit == Visit ||
            (!IsStrict && !mayOverlapPath(*Seen.During.get())))
          continue;
        Seen.Visit = Visit;
        Steps.push({{Held.Lock.get(), Wait.IsShared, Wait.Held.get(), &Seen},
                    Current});
      }
    });
  }

  bool IsStrict;
  uint64_t Visit = ++LastMark;
  uint64_t HeldMark = 0;
  Vector<Step> Steps;
  size_t Current = 0;
  Vector<OrderEdge> Path;
};

} // namespace

Vector<OrderEdge> findOrderCycle(const OrderEdge &New, bool IsStrict) {
  Credit = std::clamp(Credit + CreditPerSearch, CreditPerSearch, CreditLimit);
  if (!New.Lock->WasHeld)
    return {};
  // One search of a large graph must leave credit for those that follow it.
  const int64_t Reserved = Credit - std::max(Credit / 8, CreditPerSearch);
  Credit -= Reserved;
  Vector<OrderEdge> Cycle;
  if (leadsBack(New))
    Cycle = CycleSearch(New, IsStrict).run();
  Credit = std::max<int64_t>(Credit, 0) + Reserved;
  return Cycle;
}

} // namespace racewindow
