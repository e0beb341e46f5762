#ifndef RACEWINDOW_SUPPORT_SPINLOCK_H
#define RACEWINDOW_SUPPORT_SPINLOCK_H

#include "support/Base.h"

namespace racewindow {

/// Naps grow with the wait. A thousand waiters that woke every 100 microseconds
/// would leave no processor for the thread that they wait for.
long napNanoseconds(unsigned NapsSoFar);

/// One round of waiting for another thread: spins at first, then yields, and
/// at last sleeps, so that a holder of lower priority gets to run.
void backOff(unsigned Round);

/// The processor's time stamp, which rises by 2 to 4 in a nanosecond.
RW_INLINE uint64_t cycles() { return __builtin_ia32_rdtsc(); }

/// Waits without touching memory or the kernel.
void spinFor(uint64_t Cycles);

/// A one-byte lock for short sections. All zero is unlocked.
class SpinLock {
public:
  RW_INLINE bool tryLock() {
    return !__atomic_exchange_n(&Held, true, __ATOMIC_ACQUIRE);
  }
  RW_INLINE void lock() {
    if (!tryLock()) [[unlikely]]
      lockContended();
  }
  RW_INLINE void unlock() { storeShared(Held, false); }

private:
  void lockContended();

  bool Held = false;
};

template <typename Lock> class Guard {
public:
  RW_INLINE explicit Guard(Lock &ToHold) : Held(ToHold) { Held.lock(); }
  RW_INLINE ~Guard() { Held.unlock(); }
  Guard(const Guard &) = delete;
  Guard &operator=(const Guard &) = delete;

private:
  Lock &Held;
};

} // namespace racewindow

#endif
