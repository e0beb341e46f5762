// A thread or fiber as a user of locks. Everything in this folder is called
// inside a RuntimeScope, and an Actor parameter is the calling one unless the
// comment says otherwise.
#ifndef RACEWINDOW_LOCKS_ACTOR_H
#define RACEWINDOW_LOCKS_ACTOR_H

#include "locks/Deadlock.h"
#include "locks/HeldLocks.h"
#include "locks/LockOrder.h"

namespace racewindow {

/// Its memory is only ever reused for another Actor, so that the search for a
/// deadlock can follow pointers without a lock.
struct Actor {
  Thread *Self = nullptr;
  HeldLocks Held;

  /// Above zero inside an annotated lock's own code, whose locks go unseen.
  uint32_t InsideAnnotatedLock = 0;

  WaitRecord Waiting;
  OrderHistory Order;
  Actor *NextFree = nullptr;
};

[[gnu::visibility("hidden")]] extern RW_THREAD_LOCAL Actor *CurrentActor;

/// These do what their namesakes in detect/Thread.h do, and more.
Actor &createActor(Actor *Parent, StackId CreatedAt);
void switchToActor(Actor &Next);
void joinActor(Actor &Joiner, Actor &Ended);
void retireActor(Actor &Ended);

/// For an actor that has ended: nobody is taken to hold its locks.
void abandonLocks(Actor &Ended);

/// In the child of a fork: the locks that processes share stay with the parent.
void abandonProcessSharedLocks(Actor &A);

} // namespace racewindow

#endif
