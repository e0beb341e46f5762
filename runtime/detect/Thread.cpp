#include "detect/Thread.h"

#include "detect/Gates.h"
#include "detect/Granule.h"
#include "detect/Heat.h"
#include "detect/Slot.h"
#include "detect/Tuning.h"
#include "support/Fatal.h"

namespace racewindow {

constexpr SlotId SlotLimit = Granule::SplitSlot;

Tuning Tuned;
Slot *Slots[SlotLimit];

namespace {

/// Taking the slot of a thread that the creator knows nothing of orders the two
/// and so can hide a race. It is done only once this many such slots wait.
constexpr size_t MaxIdleSlots = 256;

/// Of the idle slots, only the newest keep their logs.
constexpr size_t MaxIdleLogs = 16;

/// Reports can name about this many ended threads. The slots share the number,
/// since detached threads cycle through hundreds of them.
constexpr size_t MaxIncarnations = 16384;

SpinLock SlotsLock;
SlotId SlotCount;
ThreadNumber ThreadCount;
Immortal<Vector<Slot *>> Idle; // Oldest first.

// One mapping holds a slot, then its frames, ring, state and gates.
size_t frameCount() { return std::max<size_t>(2 * Tuned.Gates, 16384); }
size_t gateBytes() { return Tuned.Gates * sizeof(abi::Gate); }

/// Many busy threads would otherwise fill memory with their logs.
uint32_t logWordsOf(SlotId Id) {
  constexpr SlotId WholeLogs = 3;
  constexpr SlotId HalfLogs = 9;
  const unsigned Halvings = (Id >= WholeLogs) + (Id >= HalfLogs);
  return std::max<uint32_t>(Tuned.LogWords >> Halvings, 2 * abi::RingSlack);
}

Slot &createSlot() {
  if (SlotCount == SlotLimit)
    fatal({"more than 65,534 threads and fibers are alive or not yet joined"});
  const size_t WordsBelow = frameCount() + logWordsOf(SlotCount);
  constexpr size_t SlotBytes = roundUp(sizeof(Slot), PageSize);
  void *Memory = mapMemory(SlotBytes + (WordsBelow * sizeof(uint64_t)) +
                           sizeof(FastState) + gateBytes());
  auto *Tables = pointerTo<uint64_t>(addressOf(Memory) + SlotBytes);
  Slot &New = *new (Memory) Slot;
  New.Log = new (Tables + WordsBelow) FastState{
      .Index = 0,
      .Reached = 0,
      .Time = 0,
      .GateMask = (Tuned.Gates - 1) << abi::GateShift,
      .Depth = 0,
      .Frames = Tables,
      .FrameMask = static_cast<uint32_t>(frameCount() - 1),
      .RingWords = logWordsOf(SlotCount),
      .LapEnd = 0,
      .Owner = &New.Occupant,
  };
  startLap(*New.Log, New.Log->RingWords);
  New.Closed.State.Frames = New.Log->Frames;
  New.Closed.State.FrameMask = New.Log->FrameMask;
  New.Occupant.Home = &New;
  New.Occupant.Clock.adopt(New.Occupant.Times);
  New.Occupant.Now = Epoch(SlotCount, 0);
  storeShared(Slots[SlotCount++], &New);
  return New;
}

Slot &takeSlot(const Thread *Parent) {
  Slot **Choice = Idle->size() >= MaxIdleSlots ? Idle->begin() : nullptr;
  for (Slot *&Candidate : *Idle)
    if (Parent && Parent->Clock.covers(Candidate->Occupant.Now))
      Choice = &Candidate;
  if (!Choice)
    return createSlot();
  Slot *Taken = *Choice;
  Idle->removeIf([&](const Slot *Other) { return Other == Taken; });
  return *Taken;
}

/// Gives back the memory of the ring and the gates, but for the page of the
/// state. Zeros are ignored words and closed gates.
void discardTables(Slot &Unused) {
  // A short thread has touched too little to be worth the system calls.
  constexpr uint64_t FewWords = 2048;
  if (endOf(*Unused.Log) - Unused.DiscardedAt < FewWords)
    return;
  storeShared(Unused.DiscardedAt, endOf(*Unused.Log));
  const Address Start = pageBase(addressOf(&wordAt(*Unused.Log, 0)));
  const Address StatePage = pageBase(addressOf(Unused.Log));
  const Address End =
      roundUp(addressOf(Unused.Log + 1) + gateBytes(), PageSize);
  discardMemory(pointerTo<void>(Start), StatePage - Start);
  discardMemory(pointerTo<void>(StatePage + PageSize),
                End - StatePage - PageSize);
  for (Address At = StatePage; At < addressOf(Unused.Log); At += 8)
    storeShared(*pointerTo<uint64_t>(At), 0);
}

void rememberIncarnation(Slot &Home) {
  Vector<Incarnation> &Past = Home.Past;
  const size_t Share = std::max<size_t>(MaxIncarnations / SlotCount, 8);
  if (Past.size() >= Share) {
    const Time Keep = Past[Past.size() - (Share / 2)].Start;
    Past.removeIf([&](const Incarnation &Old) { return Old.Start < Keep; });
  }
  Past.push({Home.Occupant.Now.time(), Home.Occupant.Info});
}

} // namespace

ThreadInfo threadAt(Epoch When) {
  const Guard Hold(SlotsLock);
  const Vector<Incarnation> &Past = slotAt(When.slot()).Past;
  for (size_t I = Past.size(); I--;)
    if (Past[I].Start <= When.time())
      return Past[I].Info;
  return {};
}

void stopAtMaxTime() {
  fatal({"the program has synchronized more than 2^44 times in a row"});
}

Thread &createThread(Thread *Parent, StackId CreatedAt) {
  // What was hot while nothing could race says little about what follows.
  if (Parent && loadShared(ThreadCount) == 1) {
    coolDown();
    forgetHolders();
    discardTables(*Parent->Home);
  }
  const Guard Hold(SlotsLock);
  Slot &Home = takeSlot(Parent);
  Thread &T = Home.Occupant;
  if (!T.Observed.empty())
    T.Memos.clear();
  T.Observed.clear();
  T.Fenced.clear();
  T.IgnoredAccesses = T.IgnoredSync = 0;
  T.Info = {ThreadCount, Parent ? Parent->Info.Number : UnknownThread,
            CreatedAt};
  storeShared(ThreadCount, ThreadCount + 1);
  Home.Log->Depth = Home.Closed.State.Depth = 0;
  append(*Home.Log, logWord(0, abi::DepthTag));
  setHeldLocks(T, EmptyChain);
  tick(T);
  T.LearnedAt = T.Now.time();
  if (Parent) {
    learn(T, Parent->Clock);
    tick(*Parent);
  }
  rememberIncarnation(Home);
  return T;
}

void joinThread(Thread &Joiner, Thread &Ended) { learn(Joiner, Ended.Clock); }

void retireThread(Thread &T) {
  const Guard Hold(SlotsLock);
  Idle->push(T.Home);
  if (Idle->size() > MaxIdleLogs)
    discardTables(*(*Idle)[Idle->size() - MaxIdleLogs - 1]);
}

void nameThread(Thread &T, const char *Name) {
  const Guard Hold(SlotsLock);
  size_t Length = 0;
  for (; Name[Length] && Length + 1 < sizeof T.Info.Name; ++Length)
    T.Info.Name[Length] = Name[Length];
  T.Info.Name[Length] = '\0';
  T.Home->Past.back().Info = T.Info;
}

void ignoreAccesses(Thread &T, int Change) {
  T.IgnoredAccesses += Change;
  selectState(T);
}

} // namespace racewindow
