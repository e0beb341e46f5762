#include "support/SpinLock.h"

#include "support/Syscall.h"

#include <ctime>

namespace racewindow {

void backOff(unsigned Round) {
  constexpr unsigned SpinRounds = 100;
  constexpr unsigned YieldRounds = 200;
  static constexpr timespec Nap = {0, 100'000};
  if (Round < SpinRounds)
    asm volatile("pause");
  else if (Round < YieldRounds)
    rawSyscall(SYS_sched_yield);
  else
    rawSyscall(SYS_nanosleep, &Nap, 0);
}

void spinFor(uint64_t Cycles) {
  for (const uint64_t Start = cycles(); cycles() - Start < Cycles;)
    asm volatile("pause");
}

void SpinLock::lockContended() {
  for (unsigned Round = 0; loadShared(Held) || !tryLock(); ++Round)
    backOff(Round);
}

} // namespace racewindow
