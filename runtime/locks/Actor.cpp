#include "locks/Actor.h"

namespace racewindow {

RW_THREAD_LOCAL Actor *CurrentActor;

static SpinLock PoolLock;
static Actor *FirstFree;

static Actor &takeFromPool() {
  const Guard Hold(PoolLock);
  return FirstFree ? *std::exchange(FirstFree, FirstFree->NextFree)
                   : *create<Actor>();
}

Actor &createActor(Actor *Parent, StackId CreatedAt) {
  Actor &New = takeFromPool();
  if (Parent)
    passOnOrder(*Parent, New.Order.Preceding);
  New.Self = &createThread(Parent ? Parent->Self : nullptr, CreatedAt);
  return New;
}

void switchToActor(Actor &Next) {
  CurrentActor = &Next;
  switchToThread(*Next.Self);
}

void joinActor(Actor &Joiner, Actor &Ended) {
  VectorClock Preceding;
  passOnOrder(Ended, Preceding);
  learnOrder(Joiner, Preceding);
  joinThread(*Joiner.Self, *Ended.Self);
}

void retireActor(Actor &Ended) {
  abandonLocks(Ended);
  clearOrderHistory(Ended.Order);
  Ended.InsideAnnotatedLock = 0;
  retireThread(*Ended.Self);
  const Guard Hold(PoolLock);
  Ended.NextFree = std::exchange(FirstFree, &Ended);
}

static void abandon(const HeldLock &Entry) {
  if (Entry.IsShared)
    Entry.State->stopTracking();
  else
    Entry.State->disown();
}

void abandonLocks(Actor &Ended) {
  endWait(Ended);
  Ended.Held.dropStale(Ended);
  for (const HeldLock &Entry : Ended.Held.entries())
    abandon(Entry);
  Ended.Held.dropStale(Ended);
}

void abandonProcessSharedLocks(Actor &A) {
  A.Held.dropStale(A);
  for (const HeldLock &Entry : A.Held.entries())
    if (Entry.State->IsProcessShared)
      abandon(Entry);
}

} // namespace racewindow
