#ifndef RACEWINDOW_SCHEDULE_PEEK_H
#define RACEWINDOW_SCHEDULE_PEEK_H

#include "abi/Abi.h"
#include "support/Syscall.h"

#include <algorithm>
#include <cerrno>
#include <optional>

namespace racewindow {

/// The first bytes of an object.
inline uint64_t valueAt(Address At, size_t Size) {
  uint64_t Value = 0;
  __builtin_memcpy(&Value, pointerTo<void>(At), std::min(Size, sizeof Value));
  return Value;
}

/// Reads memory that the program wrote a while ago, and may since have
/// protected, detached or unloaded. The program must not run while one lasts.
class Peeker {
public:
  std::optional<uint64_t> tryValueAt(Address At, size_t Size) {
    if (!canRead(At) || !canRead(At + std::clamp<size_t>(Size, 1, 8) - 1))
      return std::nullopt;
    return valueAt(At, Size);
  }

private:
  // The kernel reads the new mask before it rejects the operation.
  bool canRead(Address At) {
    constexpr int NoOperation = -1;
    const Address Page = At & ~(abi::PageSize - 1);
    if (Page != LastReadable &&
        rawSyscall(SYS_rt_sigprocmask, NoOperation, Page, 0,
                   sizeof(uint64_t)) == -EFAULT)
      return false;
    LastReadable = Page;
    return true;
  }

  Address LastReadable = 0;
};

} // namespace racewindow

#endif
