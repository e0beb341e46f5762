#include "locks/LockOrder.h"

#include "detect/Scope.h"
#include "detect/Stack.h"
#include "locks/Actor.h"
#include "locks/CycleSearch.h"
#include "options/Options.h"
#include "report/Report.h"

namespace racewindow {
namespace {

void endPhase(OrderHistory &History) {
  const Phase *Ended = History.Current.get();
  if (!Ended)
    return;
  History.Preceding.set(Ended->Start.slot(), Ended->Start.time());
  History.Recorded.clear();
  const Guard Hold(OrderGraphLock);
  History.Current = {};
}

const Counted<Phase> &currentPhase(Actor &A) {
  Counted<Phase> &Current = A.Order.Current;
  if (!Current.get()) {
    Current = Counted(create<Phase>());
    Current->Thread = A.Self->Info;
    Current->Start = A.Self->Now;
    Current->Preceding.assign(A.Order.Preceding);
  }
  return Current;
}

const Counted<HeldList> &currentHeldList(Actor &A) {
  Vector<Counted<HeldList>> &Lists = A.Order.HeldLists;
  Lists.truncate(A.Held.takeUnchangedCount());
  for (const HeldLock &Entry : A.Held.entries().subspan(Lists.size())) {
    Counted List(create<HeldList>());
    List->IsShared = Entry.IsShared;
    List->Lock = Counted(&orderNodeOf(*Entry.State));
    List->Lock->WasHeld = true;
    if (!Lists.empty())
      List->Outer = Lists.back();
    Lists.push(std::move(List));
  }
  return Lists.back();
}

void addEvents(Finding &Found, const Vector<OrderEdge> &Cycle) {
  for (const OrderEdge &Edge : Cycle) {
    Event &Taking = Found.Events.push({});
    Taking.Thread = Edge.Seen->During->Thread;
    Taking.Stack = Edge.Seen->Stack;
    Taking.Locks = Edge.Seen->Locks;
    Taking.Action = Edge.IsShared ? "read-locks mutex" : "locks mutex";
    Taking.Object = Edge.Lock->At;
  }
}

[[gnu::noinline]] void recordNesting(Actor &A, LockState &Lock, bool IsShared,
                                     Pc Caller) {
  const StackId Stack = currentStack(Caller);
  const bool IsStrict = options().LockOrder == LockOrderKind::Strict;
  Finding Found;
  {
    const Guard Hold(OrderGraphLock);
    OrderNode &Node = orderNodeOf(Lock);
    Nesting *Known = findOrAddNesting(Node, A.Held.hash(), IsShared);
    Witness Seen = {currentPhase(A), Stack, A.Held.set()};
    if (Known && !Known->Witnesses.empty() &&
        Known->Witnesses.back().During.get() == Seen.During.get())
      return;
    const Counted<HeldList> &Held = currentHeldList(A);
    addEvents(Found,
              findOrderCycle({&Node, IsShared, Held.get(), &Seen}, IsStrict));
    if (Known) {
      Known->Held = Held;
      Known->IsShared = IsShared;
      addWitness(*Known, std::move(Seen));
    }
  }
  if (Found.Events.empty())
    return;
  Found.Kind = FindingKind::LockOrderInversion;
  Found.At = Lock.At;
  Found.Where = Callbacks.Locate(Lock.At);
  report(Found);
}

} // namespace

void noteNestedLock(Actor &A, LockState &Lock, bool IsShared, Pc Caller) {
  constexpr size_t RecordedLimit = 2048;
  HashMap<bool> &Recorded = A.Order.Recorded;
  const uint64_t Key = scatter(A.Held.hash()) + hashOfHold(Lock.Id, IsShared);
  if (Recorded.find(Key) || !options().DetectDeadlocks)
    return;
  if (Recorded.size() == RecordedLimit)
    Recorded.clear();
  Recorded[Key] = true;
  recordNesting(A, Lock, IsShared, Caller);
}

void passOnOrder(Actor &A, VectorClock &Into) {
  endPhase(A.Order);
  Into.join(A.Order.Preceding);
}

void learnOrder(Actor &A, const VectorClock &From) {
  if (A.Order.Preceding.join(From))
    endPhase(A.Order);
}

void clearOrderHistory(OrderHistory &History) {
  endPhase(History);
  History.Preceding.clear();
  if (History.HeldLists.empty())
    return;
  const Guard Hold(OrderGraphLock);
  History.HeldLists.reset();
}

} // namespace racewindow
