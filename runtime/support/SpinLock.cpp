#include "support/SpinLock.h"

#include "support/Syscall.h"

#include <algorithm>
#include <ctime>

namespace racewindow {

long napNanoseconds(unsigned NapsSoFar) {
  constexpr long Shortest = 100'000;
  constexpr unsigned MostDoublings = 9;
  return Shortest << std::min(NapsSoFar / 2, MostDoublings);
}

void backOff(unsigned Round) {
  constexpr unsigned SpinRounds = 100;
  constexpr unsigned YieldRounds = 200;
  if (Round < SpinRounds) {
    asm volatile("pause");
  } else if (Round < YieldRounds) {
    rawSyscall(SYS_sched_yield);
  } else {
    const timespec Nap = {0, napNanoseconds(Round - YieldRounds)};
    rawSyscall(SYS_nanosleep, &Nap, 0);
  }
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
