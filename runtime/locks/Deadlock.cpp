#include "locks/Deadlock.h"

#include "detect/Scope.h"
#include "detect/Stack.h"
#include "locks/Actor.h"
#include "report/Report.h"

namespace racewindow {
namespace {

// A lock knows its writer but not its readers. Only those that wait matter, so
// they sign in here, by the lock's address.
SpinLock ReadersLock;
constinit Immortal<HashMap<Vector<Actor *>>> WaitingReaders;

void signInAsReader(Actor &A) {
  for (const HeldLock &Entry : A.Held.entries()) {
    if (!Entry.IsShared)
      continue;
    const Guard Hold(ReadersLock);
    (*WaitingReaders)[A.Waiting.ReadLocks.push(Entry.State->At)].push(&A);
  }
}

void signOutAsReader(Actor &A) {
  for (const Address Lock : A.Waiting.ReadLocks) {
    const Guard Hold(ReadersLock);
    Vector<Actor *> &Readers = (*WaitingReaders)[Lock];
    Readers.removeIf([&](const Actor *Reader) { return Reader == &A; });
    if (Readers.empty())
      WaitingReaders->erase(Lock);
  }
  A.Waiting.ReadLocks.clear();
}

/// Those who must each act before the need can be met.
Vector<Actor *> blockersOf(const Need &For) {
  Vector<Actor *> Blockers;
  if (For.Is == Need::Type::EndOfThread) {
    Blockers.push(For.Joined);
    return Blockers;
  }
  const LockState *State = LockState::find(For.Lock);
  if (!State || State->IsProcessShared || loadShared(State->IsUntracked))
    return Blockers;
  if (Actor *Owner = loadShared(State->Owner))
    Blockers.push(Owner);
  if (For.Is != Need::Type::ReadLock && loadShared(State->ReaderCount)) {
    const Guard Hold(ReadersLock);
    if (const Vector<Actor *> *Readers = WaitingReaders->find(For.Lock))
      Blockers.append({Readers->data(), Readers->size()});
  }
  return Blockers;
}

/// An actor that was seen waiting. For may be torn if Sequence has changed.
struct Waiter {
  Actor *Who = nullptr;
  uint64_t Sequence = 0;
  Need For;
  size_t ReachedFrom = 0;
};

Waiter observe(Actor &Who, size_t ReachedFrom) {
  const uint64_t Sequence = loadShared(Who.Waiting.Sequence);
  return {&Who, Sequence, Who.Waiting.For, ReachedFrom};
}

/// The shortest cycle through \p A, which comes first, or nothing.
Vector<Waiter> findCycle(Actor &A) {
  Vector<Waiter> Reached;
  HashMap<bool> IsReached;
  Reached.push(observe(A, 0));
  for (size_t Index = 0; Index < Reached.size(); ++Index) {
    for (Actor *Blocker : blockersOf(Reached[Index].For)) {
      if (Blocker == &A) {
        Vector<Waiter> Cycle;
        for (; Index; Index = Reached[Index].ReachedFrom)
          Cycle.push(Reached[Index]);
        Cycle.push(Reached[0]);
        std::reverse(Cycle.begin(), Cycle.end());
        return Cycle;
      }
      if (!Blocker)
        continue;
      const Waiter Next = observe(*Blocker, Index);
      if (Next.Sequence % 2 &&
          !std::exchange(IsReached[addressOf(Blocker)], true))
        Reached.push(Next);
    }
  }
  return {};
}

// The search saw each link at another time. If all the links hold during a span
// in which no member's wait ended, then they all held at once.
bool isConfirmed(const Vector<Waiter> &Cycle) {
  for (size_t Index = 0; Index < Cycle.size(); ++Index) {
    const Vector<Actor *> Blockers = blockersOf(Cycle[Index].For);
    const Actor *Next = Cycle[(Index + 1) % Cycle.size()].Who;
    if (std::find(Blockers.begin(), Blockers.end(), Next) == Blockers.end())
      return false;
  }
  return std::all_of(Cycle.begin(), Cycle.end(), [](const Waiter &Member) {
    return loadShared(Member.Who->Waiting.Sequence) == Member.Sequence;
  });
}

const char *describe(Need::Type Is) {
  switch (Is) {
  case Need::Type::Lock:
    return "waits for mutex";
  case Need::Type::ReadLock:
    return "waits to read-lock mutex";
  case Need::Type::LockAfterCondition:
    return "waits on a condition and must retake mutex";
  case Need::Type::Initialization:
    return "waits for the initialization guarded by";
  case Need::Type::EndOfThread:
    break;
  }
  return "waits to join a thread";
}

void reportCycle(const Vector<Waiter> &Cycle) {
  Finding Found;
  Found.Kind = FindingKind::Deadlock;
  for (size_t Index = 0; Index < Cycle.size(); ++Index) {
    const Actor &Who = *Cycle[Index].Who;
    Event &Wait = Found.Events.push({});
    Wait.Thread = Who.Self->Info;
    Wait.Stack = Who.Waiting.Stack;
    Wait.Locks = Who.Held.set();
    Wait.Action = describe(Who.Waiting.For.Is);
    Wait.Object = Who.Waiting.For.Lock;
    Wait.WaitsFor = Cycle[(Index + 1) % Cycle.size()].Who->Self->Info.Number;
    if (!Found.At)
      Found.At = Wait.Object;
  }
  if (Found.At)
    Found.Where = Callbacks.Locate(Found.At);
  report(Found);
}

} // namespace

void beginWait(Actor &A, const Need &For, Pc Caller) {
  endWait(A);
  A.Held.dropStale(A);
  signInAsReader(A);
  A.Waiting.For = For;
  A.Waiting.Stack = currentStack(Caller);
  // A full fence, so that of two who block at once, one sees the other.
  __atomic_add_fetch(&A.Waiting.Sequence, 1, __ATOMIC_SEQ_CST);
  // That mutex is not free yet, so nobody else can hold it.
  if (For.Is == Need::Type::LockAfterCondition)
    return;
  const Vector<Waiter> Cycle = findCycle(A);
  if (!Cycle.empty() && isConfirmed(Cycle))
    reportCycle(Cycle);
}

void endWait(Actor &A) {
  if (A.Waiting.Sequence % 2 == 0)
    return;
  storeShared(A.Waiting.Sequence, A.Waiting.Sequence + 1);
  signOutAsReader(A);
}

} // namespace racewindow
