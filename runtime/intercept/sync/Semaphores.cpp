#include "intercept/Deadline.h"
#include "intercept/scheduled/Scheduled.h"
#include "intercept/sync/Objects.h"
#include "locks/Handover.h"

namespace racewindow {

RW_DECLARE_REAL(int, sem_wait, void *);
RW_DECLARE_REAL(int, sem_trywait, void *);
RW_DECLARE_REAL(int, sem_clockwait, void *, clockid_t, const timespec *);
RW_DECLARE_REAL(int, sem_post, void *);

namespace {

/// Only for a semaphore that starts at zero: that one tells a thread to go on,
/// whereas others stand for locks and resources.
struct Signalling : Extension<Signalling> {
  explicit Signalling(Address Name) : Extension(Name) {}

  Handover Posts;
};

void acquirePosts(const void *Semaphore) {
  const RuntimeScope Scope;
  if (Signalling *State = Signalling::find(addressOf(Semaphore)))
    State->Posts.acquire(*CurrentActor);
  else
    acquire(Scope.thread(), addressOf(Semaphore));
}

void releasePost(const void *Semaphore) {
  const RuntimeScope Scope;
  if (Signalling *State = Signalling::find(addressOf(Semaphore)))
    State->Posts.release(*CurrentActor);
  else
    release(Scope.thread(), addressOf(Semaphore));
}

int errorOf(int Result) { return Result ? errno : 0; }

int resultOf(int Error) {
  if (Error)
    errno = Error;
  return Error ? -1 : 0;
}

int realWait(void *Semaphore, Deadline Until) {
  if (Until.Is == Deadline::Type::Never)
    return RW_REAL(sem_wait)(Semaphore);
  if (Until.Is == Deadline::Type::Now)
    return RW_REAL(sem_trywait)(Semaphore);
  return RW_REAL(sem_clockwait)(Semaphore, Until.Clock, Until.Time);
}

/// The step that blocks. Returns an error number.
int takeSemaphore(void *Semaphore, Deadline Until, Pc Caller) {
  return isScheduled() ? scheduled::takeSemaphore(Semaphore, Until, Caller)
                       : errorOf(realWait(Semaphore, Until));
}

int wait(void *Semaphore, Deadline Until, Pc Caller) {
  if (isPassingThrough())
    return realWait(Semaphore, Until);
  useObject(Semaphore, Caller);
  if (const int Error = takeSemaphore(Semaphore, Until, Caller))
    return resultOf(Error);
  acquirePosts(Semaphore);
  return 0;
}

void initializeSemaphore(Call &C, void *Semaphore, int /*IsProcessShared*/,
                         unsigned Value) {
  resetObject(Semaphore, C.caller());
  if (Value)
    return;
  const RuntimeScope Scope;
  Signalling::at(addressOf(Semaphore));
}

void destroySemaphore(Call &C, void *Semaphore) {
  resetObject(Semaphore, C.caller());
}

void readSemaphore(Call &C, void *Semaphore, int *Value) {
  if (isScheduled())
    scheduled::point(StepKind::Load, Semaphore, C.caller());
  if (C.run<int>())
    return;
  acquirePosts(Semaphore);
  C.write(Value);
}

} // namespace

RW_DEFINE_SYMBOL(int, sem_wait, void *Semaphore) {
  return wait(Semaphore, Deadline::never(), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, sem_trywait, void *Semaphore) {
  return wait(Semaphore, Deadline::now(), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, sem_timedwait, void *Semaphore, const timespec *Time) {
  return wait(Semaphore, Deadline::at(Time), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, sem_clockwait, void *Semaphore, clockid_t Clock,
                 const timespec *Time) {
  return wait(Semaphore, Deadline::at(Clock, Time), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, sem_post, void *Semaphore) {
  if (isPassingThrough())
    return RW_REAL(sem_post)(Semaphore);
  if (isScheduled())
    scheduled::point(StepKind::Post, Semaphore, RW_CALLER_PC());
  useObject(Semaphore, RW_CALLER_PC());
  releasePost(Semaphore);
  return RW_REAL(sem_post)(Semaphore);
}

RW_MODEL(sem_init, initializeSemaphore)
RW_MODEL(sem_destroy, destroySemaphore)
RW_MODEL(sem_getvalue, readSemaphore)

} // namespace racewindow
