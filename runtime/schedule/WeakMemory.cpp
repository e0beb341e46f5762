// Each atomic object keeps its stores in modification order, and memory holds
// the last. Coherence sets a floor for each thread: the latest store that it
// knows, through happens-before, to have been written or read. A load reads any
// store from the floor up, and a store goes anywhere above it. The order of
// execution serves as the single order of seq_cst operations and fences, which
// gives each object one more floor, for those alone.
//
// As in RC11, no load reads a store that has yet to run.
#include "schedule/WeakMemory.h"

#include "detect/AtomicMemory.h"
#include "detect/CallAccess.h"
#include "detect/Slot.h"
#include "detect/SyncTable.h"
#include "schedule/Session.h"
#include "schedule/state/EraseRange.h"

namespace racewindow {
namespace {

using abi::Order;
using Type = AtomicOperation::Type;

/// Older stores are dropped, and the search is then not complete.
constexpr size_t MostStores = 32;

struct Store {
  __uint128_t Value = 0;

  /// What an acquire that reads it learns.
  VectorClock Released;

  /// When each thread first wrote it, read it, or fenced after it.
  Vector<Epoch> Witnesses;

  /// It was made by an update, so nothing may come between it and the one
  /// before.
  bool IsUpdate = false;
  bool IsOrderedFloor = false;

  bool isKnownTo(const VectorClock &Clock) const {
    return std::ranges::any_of(Witnesses,
                               [&](Epoch Each) { return Clock.covers(Each); });
  }
  void witness(const Thread &T) {
    if (std::ranges::none_of(
            Witnesses, [&](Epoch Each) { return Each.slot() == T.Now.slot(); }))
      Witnesses.push(T.Now);
  }
};

struct History {
  Vector<Store> Stores;
  uint8_t Size = 0;

  template <typename Predicate> size_t lastWhere(Predicate Matches) const {
    size_t Index = Stores.size() - 1;
    while (Index && !Matches(Stores[Index]))
      --Index;
    return Index;
  }
  size_t floorOf(const VectorClock &Clock) const {
    return lastWhere([&](const Store &Each) { return Each.isKnownTo(Clock); });
  }
  size_t orderedFloor() const {
    return lastWhere([](const Store &Each) { return Each.IsOrderedFloor; });
  }
};

constinit Immortal<HashMap<History>> Histories;

constexpr bool acquires(Order Is) {
  return Is != Order::Relaxed && Is != Order::Release;
}
constexpr bool isOrdered(Order Is) {
  return Is == Order::SequentiallyConsistent;
}

__uint128_t accessMemory(AtomicOperation Op, Type Is, __uint128_t Value = 0) {
  Op.Is = Is;
  Op.Value = Value;
  return applyToMemory(Op);
}

// The history starts afresh if code that is not instrumented has written there.
History &historyOf(const AtomicOperation &Op) {
  const __uint128_t Current = accessMemory(Op, Type::Load);
  History &Found = (*Histories)[Op.At];
  if (Found.Size == Op.Info.Size && Found.Stores.back().Value == Current)
    return Found;
  Found.Size = Op.Info.Size;
  Found.Stores.clear();
  Store &Initial = Found.Stores.push({});
  Initial.Value = Current;
  if (const SyncObject *Object = findSync(Op.At))
    Initial.Released.assign(Object->Clock.clock());
  return Found;
}

void dropUnreadable(History &Of) {
  size_t Lowest = Of.Stores.size() - 1;
  for (const Task *Each : liveTasks())
    Lowest = std::min(Lowest, Of.floorOf(clockOf(*Each)));
  if (Of.Stores.size() - Lowest > MostStores) {
    Lowest = Of.Stores.size() - MostStores;
    session().Outcome.IsPruned = true;
  }
  std::rotate(Of.Stores.begin(), Of.Stores.begin() + Lowest, Of.Stores.end());
  Of.Stores.truncate(Of.Stores.size() - Lowest);
}

/// One of the indices from the floor up that pass \p Test. The last always
/// does.
template <typename Predicate>
size_t chooseIndex(const Thread &T, const History &Of, Order With,
                   Predicate Test) {
  const size_t Floor =
      std::max(Of.floorOf(T.Clock), isOrdered(With) ? Of.orderedFloor() : 0);
  Vector<size_t> Allowed;
  Allowed.push(Of.Stores.size() - 1);
  for (size_t Index = Of.Stores.size() - 1; Index-- > Floor;)
    if (Test(Index))
      Allowed.push(Index);
  return Allowed[Allowed.size() > 1
                     ? chooseValue(Allowed.size(), /*PrefersFirst=*/true)
                     : 0];
}

void read(Thread &T, Store &From, Order With) {
  if (acquires(With))
    learn(T, From.Released);
  else
    T.Observed.join(From.Released);
  From.witness(T);
  From.IsOrderedFloor |= isOrdered(With);
}

void writeAfter(Thread &T, History &Of, size_t Index, const AtomicOperation &Op,
                __uint128_t Value) {
  const Order With = Op.Info.OnSuccess;
  Store New;
  New.Value = Value & (~__uint128_t{0} >> (128 - (8 * Of.Size)));
  New.IsUpdate = Op.Is != Type::Store;
  New.IsOrderedFloor = isOrdered(With);
  if (New.IsUpdate)
    New.Released.assign(Of.Stores[Index].Released);
  New.Released.join(With >= Order::Release ? T.Clock : T.Fenced);
  New.witness(T);
  if (With >= Order::Release)
    tick(T);
  Of.Stores.push(std::move(New));
  std::rotate(Of.Stores.begin() + Index + 1, Of.Stores.end() - 1,
              Of.Stores.end());
  accessMemory(Op, Type::Store, Of.Stores.back().Value);
  // For code that acquires here without an atomic operation, as a guard does.
  SyncClock &Clock = syncAt(Op.At).Clock;
  Clock.clear();
  Clock.add(Of.Stores.back().Released);
  dropUnreadable(Of);
}

void orderFence(const Thread &T) {
  Histories->forEach([&](uint64_t, History &Each) {
    Store &Floor =
        Each.Stores[std::max(Each.floorOf(T.Clock), Each.orderedFloor())];
    Floor.IsOrderedFloor = true;
    Floor.witness(T);
  });
}

// The fence's place in the single order lies between its acquire and its
// release.
void fence(AtomicOperation Op) {
  if (isOrdered(Op.Info.OnSuccess)) {
    Op.Info.OnSuccess = Order::Acquire;
    performAtomic(Op);
    const RuntimeScope Scope;
    orderFence(Scope.thread());
    Op.Info.OnSuccess = Order::Release;
  }
  performAtomic(Op);
}

} // namespace

__uint128_t performWeakly(const AtomicOperation &Op) {
  if (Op.Is == Type::Fence) {
    fence(Op);
    return 0;
  }
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  History &Of = historyOf(Op);
  const auto Writes = [&](size_t Index) {
    return Op.Is != Type::Load && (Op.Is != Type::CompareExchange ||
                                   Of.Stores[Index].Value == Op.Expected);
  };
  const size_t Index = chooseIndex(T, Of, Op.Info.OnSuccess, [&](size_t Older) {
    return !Writes(Older) || !Of.Stores[Older + 1].IsUpdate;
  });
  const __uint128_t Found = Of.Stores[Index].Value;
  const bool Fails = Op.Is == Type::CompareExchange && !Writes(Index);
  if (Op.Is != Type::Store)
    read(T, Of.Stores[Index], Fails ? Op.Info.OnFailure : Op.Info.OnSuccess);
  checkSlowly(T, Op.Site, Op.At, Of.Size,
              Writes(Index) ? AccessKind::AtomicWrite : AccessKind::AtomicRead,
              Origin::Atomic);
  if (Writes(Index))
    writeAfter(T, Of, Index, Op,
               Op.Is == Type::Update
                   ? updated(Op.Info.Operation, Found, Op.Value)
                   : Op.Value);
  return Found;
}

void forgetStores(Address At, size_t Size) {
  eraseRange(*Histories, At, Size, 1, [](uint64_t, History &) {});
}

uint64_t hashOfStores() {
  Histories->forEach([](uint64_t, History &Each) { dropUnreadable(Each); });
  uint64_t Sum = 0;
  Histories->forEach([&](uint64_t At, History &Each) {
    // A lone store is what memory holds anyway.
    if (Each.Stores.size() == 1)
      return;
    uint64_t Hash = mixHash(At, Each.orderedFloor());
    for (const Store &One : Each.Stores)
      Hash =
          mixHash(mixHash(Hash, One.Value), (One.Value >> 64) + One.IsUpdate);
    forEachClock([&](uint64_t Name, const VectorClock &Clock) {
      if (const size_t Floor = Each.floorOf(Clock))
        Sum += mixHash(mixHash(Name, At), Floor);
    });
    Sum += Hash;
  });
  return Sum;
}

void forEachStoreClock(ClockVisitor Visit) {
  Histories->forEach([&](uint64_t At, const History &Each) {
    for (size_t I = 0; I < Each.Stores.size(); ++I)
      Visit(mixHash(At, Each.Stores.size() - I), Each.Stores[I].Released);
  });
}

} // namespace racewindow
