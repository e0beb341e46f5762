// Condition variables. They order nothing by themselves: their mutex does.
#include "intercept/Cleanup.h"
#include "intercept/scheduled/Scheduled.h"
#include "intercept/sync/Locks.h"
#include "intercept/sync/Objects.h"

namespace racewindow {

RW_DECLARE_REAL(int, pthread_cond_wait, void *, void *);
RW_DECLARE_REAL(int, pthread_cond_timedwait, void *, void *, const timespec *);
RW_DECLARE_REAL(int, pthread_cond_clockwait, void *, void *, clockid_t,
                const timespec *);
RW_DECLARE_REAL(int, pthread_cond_signal, void *);
RW_DECLARE_REAL(int, pthread_cond_broadcast, void *);

namespace {

int realWait(void *Condition, void *Mutex, Deadline Until) {
  if (Until.Is == Deadline::Type::Never)
    return RW_REAL(pthread_cond_wait)(Condition, Mutex);
  if (Until.Is == Deadline::Type::Timed)
    return RW_REAL(pthread_cond_timedwait)(Condition, Mutex, Until.Time);
  return RW_REAL(pthread_cond_clockwait)(Condition, Mutex, Until.Clock,
                                         Until.Time);
}

int realWake(void *Condition, bool All) {
  return All ? RW_REAL(pthread_cond_broadcast)(Condition)
             : RW_REAL(pthread_cond_signal)(Condition);
}

/// The step that blocks. It unlocks and retakes the mutex, unseen.
int awaitCondition(void *Condition, void *Mutex, Deadline Until, Pc Caller) {
  if (isScheduled())
    return scheduled::finishConditionWait(Condition, Mutex, Until, Caller);
  startWaiting({Need::Type::LockAfterCondition, addressOf(Mutex)}, Caller);
  return realWait(Condition, Mutex, Until);
}

int wait(void *Condition, void *Mutex, Deadline Until, Pc Caller) {
  if (isPassingThrough())
    return realWait(Condition, Mutex, Until);
  if (isScheduled())
    scheduled::startConditionWait(Condition, Mutex, Caller);
  useObject(Condition, Caller);
  const bool WasHeld = beforeMutexUnlock(Mutex, Caller);
  int Error = 0;
  // A cancelled thread has the mutex again before its handlers run.
  callWithCleanup(
      [&] { Error = awaitCondition(Condition, Mutex, Until, Caller); },
      [&](Ending) {
        stopWaiting();
        const bool IsUntouched = Error == EINVAL || Error == EPERM;
        if (IsUntouched ? WasHeld : Error != ENOTRECOVERABLE)
          afterMutexLock(Mutex, Caller);
      });
  return Error;
}

int wake(void *Condition, bool All, Pc Caller) {
  if (isPassingThrough())
    return realWake(Condition, All);
  if (isScheduled())
    scheduled::notify(Condition, All, Caller);
  useObject(Condition, Caller);
  return realWake(Condition, All);
}

void resetCondition(Call &C, void *Condition) { C.write(Condition, 1); }

} // namespace

RW_DEFINE_SYMBOL(int, pthread_cond_wait, void *Condition, void *Mutex) {
  return wait(Condition, Mutex, Deadline::never(), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, pthread_cond_timedwait, void *Condition, void *Mutex,
                 const timespec *Time) {
  return wait(Condition, Mutex, Deadline::at(Time), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, pthread_cond_clockwait, void *Condition, void *Mutex,
                 clockid_t Clock, const timespec *Time) {
  return wait(Condition, Mutex, Deadline::at(Clock, Time), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, pthread_cond_signal, void *Condition) {
  return wake(Condition, false, RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, pthread_cond_broadcast, void *Condition) {
  return wake(Condition, true, RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, cnd_wait, void *Condition, void *Mutex) {
  return toC11Result(wait(Condition, Mutex, Deadline::never(), RW_CALLER_PC()));
}

RW_DEFINE_SYMBOL(int, cnd_timedwait, void *Condition, void *Mutex,
                 const timespec *Time) {
  return toC11Result(
      wait(Condition, Mutex, Deadline::at(Time), RW_CALLER_PC()));
}

RW_DEFINE_SYMBOL(int, cnd_signal, void *Condition) {
  return toC11Result(wake(Condition, false, RW_CALLER_PC()));
}

RW_DEFINE_SYMBOL(int, cnd_broadcast, void *Condition) {
  return toC11Result(wake(Condition, true, RW_CALLER_PC()));
}

RW_CLAIMS(pthread_cond_init, resetCondition)
RW_CLAIMS(pthread_cond_destroy, resetCondition)
RW_CLAIMS(cnd_init, resetCondition)
RW_CLAIMS(cnd_destroy, resetCondition)

// std::condition_variable's members are prebuilt, and would hide the program's
// line. This one is wait; a unique_lock starts with its mutex's address.
RW_DEFINE_SYMBOL(void,
                 _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE,
                 void *Condition, void **Lock) {
  wait(Condition, *Lock, Deadline::never(), RW_CALLER_PC());
}

RW_INTERCEPTOR_ALIAS(_ZNSt18condition_variable10notify_oneEv,
                     pthread_cond_signal);
RW_INTERCEPTOR_ALIAS(_ZNSt18condition_variable10notify_allEv,
                     pthread_cond_broadcast);
RW_INTERCEPTOR_ALIAS(_ZNSt18condition_variableD1Ev, pthread_cond_destroy);

} // namespace racewindow
