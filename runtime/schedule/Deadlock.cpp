#include "schedule/Deadlock.h"

#include "locks/LockState.h"
#include "schedule/Findings.h"

namespace racewindow {
namespace {

bool isLocking(const Task &Each) {
  const StepKind Kind = Each.Next->What.Kind;
  return Kind == StepKind::Lock || Kind == StepKind::ReadLock;
}

/// A thread that has to act before \p Waiter can, or null.
const Task *blockerOf(const Task &Waiter) {
  const Wait &Next = *Waiter.Next;
  if (Next.Deadline != Never || (!Next.Joined && !isLocking(Waiter)) ||
      Waiter.isInterrupted() || Waiter.isReady())
    return nullptr;
  if (Next.Joined)
    return Next.Joined;
  const LockState *State = LockState::find(Next.What.Object);
  if (!State || State->IsUntracked || State->IsProcessShared)
    return nullptr;
  // A reader among readers is kept out only by a writer that waits.
  const bool YieldsToWriter =
      Next.What.Kind == StepKind::ReadLock && !State->Owner;
  for (const Task *Each : liveTasks())
    if (YieldsToWriter ? Each->WaitsOn == Next.What.Object
                       : Each->Who && (Each->Who == State->Owner ||
                                       Each->Who->Held.find(Next.What.Object)))
      return Each;
  return nullptr;
}

[[noreturn]] void reportWaits(std::span<const Task *const> Waiters) {
  Finding Found;
  Found.Kind = FindingKind::Deadlock;
  for (const Task *Each : Waiters) {
    Event &Waits = Found.Events.push(eventOf(*Each, Each->Next->Action));
    if (!Each->Next->Joined)
      Waits.Object = Each->Next->What.Object;
    if (const Task *Blocker = blockerOf(*Each))
      Waits.WaitsFor = numberOf(*Blocker);
  }
  Found.At = Found.Events[0].Object;
  if (Found.At)
    Found.Where = Callbacks.Locate(Found.At);
  reportAndEnd(Found);
}

} // namespace

void checkForWaitCycle(const Task &Current) {
  if (Current.HasEnded)
    return;
  Vector<const Task *> Chain;
  const Task *Each = &Current;
  // A join does not count: another thread may yet cancel it.
  while (Each && isLocking(*Each) && Chain.size() < liveTasks().size()) {
    const Task *Blocker = blockerOf(*Each);
    if (Blocker)
      Chain.push(Each);
    if (Blocker == &Current)
      reportWaits(Chain);
    Each = Blocker;
  }
}

// Threads that only wait to join the others explain the least.
void reportDeadlock() {
  Vector<const Task *> Waiters;
  for (const bool Joins : {false, true})
    for (const Task *Each : liveTasks())
      if ((Each->Next->Joined != nullptr) == Joins)
        Waiters.push(Each);
  reportWaits(Waiters);
}

} // namespace racewindow
