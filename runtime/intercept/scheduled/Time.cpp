// Clocks, sleeps and yields. A live run only checks their buffers.
#include "intercept/Effects.h"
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

/// The time to sleep is the argument at \p Index, and the place for what is
/// left comes next. \p IsCutShort says that the call has filled it.
void claimSleep(Call &C, size_t Index, bool IsCutShort) {
  C.read(C.argument<timespec *>(Index));
  if (IsCutShort)
    C.write(C.argument<timespec *>(Index + 1));
}

void claimSpan(Call &C) {
  claimSleep(C, 0, C.run<int>() == -1 && errno == EINTR);
}

void claimSpanC11(Call &C) { claimSleep(C, 0, C.run<int>() == -1); }

void claimClockSleep(Call &C, clockid_t, int Flags) {
  claimSleep(C, 2, C.run<int>() == EINTR && !(Flags & TIMER_ABSTIME));
}

void claimTimespec(Call &C, const timespec *Time) {
  if (C.run<int>())
    C.write(Time);
}

} // namespace

RW_MODEL(sleep, ifScheduled<sleepSeconds>)
RW_MODEL(usleep, ifScheduled<sleepMicroseconds>)
RW_MODEL(nanosleep, all<ifScheduled<sleepSpan>, claimSpan>)
RW_MODEL(thrd_sleep, all<ifScheduled<sleepSpanC11>, claimSpanC11>)
RW_MODEL(clock_nanosleep, all<ifScheduled<sleepOnClock>, claimClockSleep>)
RW_MODEL(sched_yield, ifScheduled<yield>)
RW_MODEL(thrd_yield, ifScheduled<yield>)

RW_MODEL(clock_gettime, all<ifScheduled<getClock>, fills<1, timespec>>)
RW_MODEL(gettimeofday, all<ifScheduled<getTimeOfDay>, fills<0, timeval>>)
RW_MODEL(time, all<ifScheduled<getSeconds>, writes<0, time_t>>)
RW_MODEL(timespec_get, all<ifScheduled<getTimespec>, claimTimespec>)
RW_MODEL(clock, ifScheduled<getTicks>)

} // namespace racewindow
