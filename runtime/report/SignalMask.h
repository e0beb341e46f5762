// Signal state through raw system calls, in the kernel's own formats.
#ifndef RACEWINDOW_REPORT_SIGNALMASK_H
#define RACEWINDOW_REPORT_SIGNALMASK_H

#include "support/Syscall.h"

#include <csignal>

namespace racewindow {

constexpr uint64_t signalBit(int Signal) { return uint64_t{1} << (Signal - 1); }

/// Sets the calling thread's mask while it lasts.
class ScopedSignalMask {
public:
  explicit ScopedSignalMask(uint64_t Blocked = UINT64_MAX) {
    rawSyscall(SYS_rt_sigprocmask, SIG_SETMASK, &Blocked, &Before,
               sizeof(Before));
  }
  ~ScopedSignalMask() {
    rawSyscall(SYS_rt_sigprocmask, SIG_SETMASK, &Before, 0, sizeof(Before));
  }
  ScopedSignalMask(const ScopedSignalMask &) = delete;
  ScopedSignalMask &operator=(const ScopedSignalMask &) = delete;

private:
  uint64_t Before = 0;
};

inline void restoreDefaultAction(int Signal, uint64_t Flags = 0) {
  const uint64_t Action[4] = {0, Flags};
  rawSyscall(SYS_rt_sigaction, Signal, Action, 0, sizeof(uint64_t));
}

} // namespace racewindow

#endif
