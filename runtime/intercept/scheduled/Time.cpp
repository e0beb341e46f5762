// Clocks, sleeps and yields. A live run passes straight through.
#include "intercept/scheduled/Waiting.h"

#include <sys/time.h>

namespace racewindow {
namespace {

using namespace scheduled;

/// Returns an error number, and sets \p Left if a handler cuts the sleep short.
int sleepUntil(Call &C, std::optional<VirtualTime> Due,
               timespec *Left = nullptr) {
  if (!Due)
    return EINVAL;
  const Wait Next{stepOn(StepKind::Sleep, nullptr, C.caller()),
                  isNeverReady,
                  nullptr,
                  *Due,
                  "sleeps for ever",
                  Interruption::AnyHandler};
  if (awaitOrCancel(Next) != WaitResult::Interrupted)
    return 0;
  if (Left)
    *Left = timeLeftUntil(*Due);
  return EINTR;
}

void answerWithErrno(Call &C, int Error) {
  Error ? fail(C, Error) : C.answer(0);
}

void sleepSeconds(Call &C, unsigned Seconds) {
  timespec Left{};
  sleepUntil(C, deadlineAfter({Seconds, 0}), &Left);
  C.answer(Left.tv_sec);
}

void sleepMicroseconds(Call &C, unsigned Count) {
  answerWithErrno(
      C, sleepUntil(C, deadlineAfter(toTimespec(Count * Microsecond))));
}

void sleepSpan(Call &C, const timespec *Span, timespec *Left) {
  answerWithErrno(C, sleepUntil(C, deadlineAfter(*Span), Left));
}

void sleepSpanC11(Call &C, const timespec *Span, timespec *Left) {
  const int Error = sleepUntil(C, deadlineAfter(*Span), Left);
  C.answer(Error == EINTR ? -1 : Error ? -2 : 0);
}

void sleepOnClock(Call &C, clockid_t Clock, int Flags, const timespec *Time,
                  timespec *Left) {
  C.answer(Flags & TIMER_ABSTIME ? sleepUntil(C, deadlineAt(Clock, *Time))
                                 : sleepUntil(C, deadlineAfter(*Time), Left));
}

void yield(Call &C) {
  point(StepKind::Yield, nullptr, C.caller());
  C.answer(0);
}

// The real call checks the arguments.
void getClock(Call &C, clockid_t Clock, timespec *Time) {
  if (C.run<int>() == 0)
    *Time = readClock(Clock);
}

void getTimeOfDay(Call &C, timeval *Time) {
  if (C.run<int>() == 0 && Time)
    *Time = toTimeval(readClock(CLOCK_REALTIME));
}

void getSeconds(Call &C, time_t *Seconds) {
  C.answer(readClock(CLOCK_REALTIME).tv_sec);
  if (Seconds)
    *Seconds = C.run<time_t>();
}

void getTimespec(Call &C, timespec *Time) {
  if (C.run<int>() == TIME_UTC)
    *Time = readClock(CLOCK_REALTIME);
}

void getTicks(Call &C) {
  const timespec Used = readClock(CLOCK_PROCESS_CPUTIME_ID);
  C.answer((Used.tv_sec * CLOCKS_PER_SEC) + (Used.tv_nsec / 1000));
}

} // namespace

RW_MODEL(sleep, ifScheduled<sleepSeconds>)
RW_MODEL(usleep, ifScheduled<sleepMicroseconds>)
RW_MODEL(nanosleep, ifScheduled<sleepSpan>)
RW_MODEL(thrd_sleep, ifScheduled<sleepSpanC11>)
RW_MODEL(clock_nanosleep, ifScheduled<sleepOnClock>)
RW_MODEL(sched_yield, ifScheduled<yield>)
RW_MODEL(thrd_yield, ifScheduled<yield>)

RW_MODEL(clock_gettime, ifScheduled<getClock>)
RW_MODEL(gettimeofday, ifScheduled<getTimeOfDay>)
RW_MODEL(time, ifScheduled<getSeconds>)
RW_MODEL(timespec_get, ifScheduled<getTimespec>)
RW_MODEL(clock, ifScheduled<getTicks>)

} // namespace racewindow
