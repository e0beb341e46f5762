#include "locks/OrderGraph.h"

namespace racewindow {

SpinLock OrderGraphLock;

namespace {

// Pairs of live locks can be quadratic in number. Past the limit, each lock
// keeps only its own few.
constexpr size_t NestingLimit = size_t{1} << 18;
constexpr size_t NestingsOfAnyLock = 4;
constexpr size_t WitnessLimit = 4;

size_t NestingCount;

uint64_t hashOfLiveLocks(const HeldList *Held) {
  uint64_t Hash = 0;
  for (; Held; Held = Held->Outer.get())
    if (!Held->Lock->IsGone)
      Hash += hashOfHold(Held->Lock->Id, Held->IsShared);
  return Hash;
}

/// Keeps one of the nestings that differ only in locks that are gone.
void sweep(OrderNode &Lock) {
  HashMap<Nesting> Kept;
  Lock.Nestings.forEach([&](uint64_t, Nesting &Old) {
    if (const uint64_t Hash = hashOfLiveLocks(Old.Held.get()))
      Kept[Hash + Old.IsShared] = std::move(Old);
  });
  NestingCount -= Lock.Nestings.size() - Kept.size();
  Lock.Nestings = std::move(Kept);
  Lock.SweepAt = (2 * Lock.Nestings.size()) + 16;
}

} // namespace

// A list can be too long to free by recursion.
HeldList::~HeldList() {
  while (Outer.get() && Outer->Users == 1)
    Outer = Counted<HeldList>(std::move(Outer->Outer));
}

OrderNode &orderNodeOf(LockState &State) {
  if (!State.Node) {
    State.Node = create<OrderNode>();
    State.Node->Users = 1;
    State.Node->At = State.At;
    State.Node->Id = State.Id;
  }
  return *State.Node;
}

void removeFromOrderGraph(LockState &State) {
  const Guard Hold(OrderGraphLock);
  const Counted<OrderNode> Node(std::exchange(State.Node, nullptr));
  --Node->Users;
  Node->IsGone = true;
  NestingCount -= Node->Nestings.size();
  Node->Nestings.clear();
}

Nesting *findOrAddNesting(OrderNode &Lock, uint64_t HeldHash, bool IsShared) {
  const uint64_t Key = HeldHash + IsShared;
  if (Nesting *Known = Lock.Nestings.find(Key))
    return Known;
  if (Lock.Nestings.size() >= Lock.SweepAt)
    sweep(Lock);
  if (NestingCount >= NestingLimit && Lock.Nestings.size() >= NestingsOfAnyLock)
    return nullptr;
  const size_t Before = Lock.Nestings.size();
  Nesting &Added = Lock.Nestings[Key];
  NestingCount += Lock.Nestings.size() - Before;
  return &Added;
}

// Whatever can still overlap a phase can overlap a later one too.
void addWitness(Nesting &To, Witness New) {
  To.Witnesses.removeIf([&](const Witness &Old) {
    return !Old.During->mayOverlap(*New.During.get());
  });
  if (To.Witnesses.size() == WitnessLimit)
    To.Witnesses.pop();
  To.Witnesses.push(std::move(New));
}

} // namespace racewindow
