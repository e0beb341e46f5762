#include "schedule/state/State.h"

#include "schedule/Clock.h"
#include "schedule/Decide.h"
#include "schedule/Peek.h"
#include "schedule/Properties.h"
#include "schedule/Session.h"
#include "schedule/Sites.h"
#include "schedule/WeakMemory.h"
#include "schedule/state/EraseRange.h"
#include "schedule/state/Position.h"

namespace racewindow {

bool IsHashingStates;

namespace {

constexpr size_t WordSize = sizeof(uint64_t);

struct WrittenWord {
  /// Its part of MemoryHash.
  uint64_t Share = 0;

  /// It was zero before its first write, so at zero it is as good as unwritten.
  bool WasZero = false;
  bool IsDirty = false;
};

constinit Immortal<HashMap<WrittenWord>> Written;
constinit Immortal<Vector<Address>> Dirty;
uint64_t MemoryHash;
uint64_t HiddenEffects;

/// Of the last state with threads to choose from, and the choices since.
uint64_t PathHash;

bool isOnAStack(Address At) {
  return std::ranges::any_of(
      liveTasks(), [&](const Task *Each) { return Each->Stack.contains(At); });
}

void markDirty(Address At, size_t Size, bool IsBeforeWrite) {
  if (isOnAStack(At))
    return;
  for (Address Word = At & ~(WordSize - 1); Word < At + Size;
       Word += WordSize) {
    const bool IsNew = !Written->find(Word);
    const bool IsZero = IsNew && IsBeforeWrite && !*pointerTo<uint64_t>(Word);
    WrittenWord &Entry = (*Written)[Word];
    Entry.WasZero |= IsZero;
    if (!std::exchange(Entry.IsDirty, true))
      Dirty->push(Word);
  }
}

// The accesses of one site are all announced before any is made, so a thread
// that has stopped at a plain access may have writes to come.
uint64_t hashOfMemory() {
  const bool IsSettled =
      std::ranges::none_of(liveTasks(), [](const Task *Each) {
        const StepKind Kind = Each->Next->What.Kind;
        return isPlainAccess(Kind) || Kind == StepKind::Compute;
      });
  Peeker Memory;
  for (const Address Word : *Dirty) {
    WrittenWord *Entry = Written->find(Word);
    if (!Entry)
      continue;
    // Of a value that cannot be read, only the way to it is known.
    const uint64_t Value = Memory.tryValueAt(Word, WordSize).value_or(PathHash);
    const uint64_t Share = Value || !Entry->WasZero ? mixHash(Word, Value) : 0;
    MemoryHash += Share - std::exchange(Entry->Share, Share);
    Entry->IsDirty = !IsSettled;
  }
  if (IsSettled)
    Dirty->clear();
  return MemoryHash;
}

uint64_t hashOfTask(const Task &Each, bool CountsTime) {
  uint64_t Hash = mixHash(Each.Id, Each.Result);
  if (Each.HasEnded)
    return Hash;
  const Step &What = Each.Next->What;
  const VirtualTime Deadline = Each.Next->Deadline;
  for (const uint64_t Word :
       {static_cast<uint64_t>(What.Kind), What.Object, What.Operand,
        CountsTime ? Deadline : uint64_t{Deadline == Never}, Each.WaitsOn,
        uint64_t{Each.HasWokenSpuriously}, uint64_t{Each.isInterrupted()},
        uint64_t{Each.AcceptsSignal}, hashOfPosition(Each)})
    Hash = mixHash(Hash, Word);
  if (Each.Who)
    for (const HeldLock &Held : Each.Who->Held.entries())
      Hash += mixHash(Each.Id, Held.State->At);
  return Hash;
}

uint64_t hashOfState() {
  const bool CountsTime = hasReadClock() && !plan().FreezesClock;
  uint64_t Hash = mixHash(hashOfMemory(), HiddenEffects);
  Hash = mixHash(Hash, CountsTime ? currentTime() : 0);
  Hash = mixHash(Hash, hashOfRegions() + hasDeliveredSignal());
  Hash = mixHash(Hash, hashOfStores());
  Hash = mixHash(Hash, hashOfKnowledge());
  for (const Task *Each : allTasks())
    Hash = mixHash(Hash, hashOfTask(*Each, CountsTime));
  return Hash;
}

} // namespace

void startStateHashing() {
  IsHashingStates = true;
  startCapturingPositions();
}

void stopStateHashing() {
  IsHashingStates = false;
  stopCapturingPositions();
}

// A value is chosen in the middle of a step, where only the way there is known.
uint64_t stateAt(Choice Taken, bool IsWanted) {
  const uint32_t Count = session().Trace.Count;
  const std::span<const Choice> Script = session().Script.view();
  const bool LeadsToValue =
      Count + 1 >= Script.size() || Script[Count + 1].isValue();
  if (!Taken.isValue() && (IsWanted || LeadsToValue))
    PathHash = hashOfState();
  const uint64_t State = PathHash;
  PathHash = mixHash(PathHash, Taken.bits());
  return IsWanted ? State : 0;
}

void noteAccessForState(const Thread &T, const ObservedAccess &Access) {
  if (isWrite(Access.Kind))
    markDirty(Access.At, Access.Size, Access.IsInstrumented);
  if (plan().HashesOrder &&
      std::ranges::binary_search(session().Marks.view(), siteOf(Access.Site)))
    noteSharedAccess(T, Access);
}

void noteObjectForState(Address At, size_t Size) {
  if (!IsHashingStates)
    return;
  markDirty(At, Size, true);
  noteSyncObject(At);
}

void noteMemoryCopied(Address To, size_t Size) {
  const RuntimeScope Scope;
  if (IsHashingStates)
    markDirty(To, Size, false);
}

void forgetForState(Address At, size_t Size) {
  if (IsHashingStates)
    eraseRange(
        *Written, At, Size, WordSize,
        [](Address, const WrittenWord &Gone) { MemoryHash -= Gone.Share; });
}

void noteTaskEnd(const Task &Ended, const Thread &T) {
  if (!IsHashingStates)
    return;
  if (Ended.Id)
    forgetForState(Ended.Block.Start, Ended.Block.End - Ended.Block.Start);
  rememberLastClock(Ended, T);
}

void noteHiddenEffect(uint64_t What) {
  HiddenEffects = mixHash(mixHash(HiddenEffects, ThisTask->Id), What);
}

} // namespace racewindow
