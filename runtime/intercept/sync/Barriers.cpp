#include "intercept/scheduled/Scheduled.h"
#include "intercept/sync/Objects.h"
#include "locks/Handover.h"

#include <pthread.h>

namespace racewindow {

RW_DECLARE_REAL(int, pthread_barrier_wait, void *);

namespace {

/// A thread that leaves late must not learn what an early one has done since,
/// so rounds use two clocks in turn. The first thread to leave ends a round.
struct Barrier : Extension<Barrier> {
  explicit Barrier(Address Name) : Extension(Name) {}

  SpinLock Lock;

  /// 0 if another process initialized it.
  unsigned Count = 0;
  unsigned Arrived = 0;
  uint64_t Round = 0;

  /// More threads have waited at once than it lets through, so nothing tells
  /// who leaves with whom. The round then never ends.
  bool IsOverfull = false;

  Handover Rounds[2];
};

uint64_t arrive(Barrier &State) {
  const Guard Hold(State.Lock);
  State.IsOverfull |= State.Count && ++State.Arrived > State.Count;
  State.Rounds[State.Round % 2].release(*CurrentActor);
  return State.Round;
}

void leave(Barrier &State, uint64_t Round) {
  const Guard Hold(State.Lock);
  if (State.Round == Round && !State.IsOverfull) {
    ++State.Round;
    State.Arrived = 0;
  }
  State.Rounds[Round % 2].acquire(*CurrentActor);
}

/// The step that blocks.
int awaitBarrier(void *Object, unsigned Count, Pc Caller) {
  return isScheduled() ? scheduled::passBarrier(Object, Count, Caller)
                       : RW_REAL(pthread_barrier_wait)(Object);
}

void initializeBarrier(Call &C, void *Object, void * /*Attributes*/,
                       unsigned Count) {
  resetObject(Object, C.caller());
  const RuntimeScope Scope;
  Barrier::at(addressOf(Object)).Count = Count;
}

void destroyBarrier(Call &C, void *Object) { resetObject(Object, C.caller()); }

} // namespace

RW_DEFINE_SYMBOL(int, pthread_barrier_wait, void *Object) {
  if (isPassingThrough())
    return RW_REAL(pthread_barrier_wait)(Object);
  const Pc Caller = RW_CALLER_PC();
  if (isScheduled())
    scheduled::point(StepKind::Wait, Object, Caller);
  useObject(Object, Caller);
  Barrier *State = nullptr;
  uint64_t Round = 0;
  {
    const RuntimeScope Scope;
    State = &Barrier::at(addressOf(Object));
    State->hold();
    Round = arrive(*State);
  }
  const int Result = awaitBarrier(Object, State->Count, Caller);
  const RuntimeScope Scope;
  noteObjectUse(Scope.thread(), useOf(Object, Caller));
  leave(*State, Round);
  State->drop();
  return Result;
}

RW_MODEL(pthread_barrier_init, initializeBarrier)
RW_MODEL(pthread_barrier_destroy, destroyBarrier)

} // namespace racewindow
