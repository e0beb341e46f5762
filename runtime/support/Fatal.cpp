#include "support/Fatal.h"

#include "support/Syscall.h"

#include <cerrno>
#include <poll.h>
#include <unistd.h>

namespace racewindow {

void writeAll(int Descriptor, std::string_view Text) {
  while (!Text.empty()) {
    const long Written =
        rawSyscall(SYS_write, Descriptor, Text.data(), Text.size());
    // The program may have made the descriptor non-blocking.
    pollfd Room = {Descriptor, POLLOUT, 0};
    if (Written > 0)
      Text.remove_prefix(Written);
    else if (Written == -EAGAIN)
      rawSyscall(SYS_poll, &Room, 1, -1);
    else if (Written != -EINTR)
      return;
  }
}

void fatal(std::initializer_list<std::string_view> Parts) {
  writeAll(STDERR_FILENO, "RaceWindow: error: ");
  for (const std::string_view Part : Parts)
    writeAll(STDERR_FILENO, Part);
  writeAll(STDERR_FILENO, "\n");
  rawSyscall(SYS_exit_group, ErrorExitCode);
  __builtin_unreachable();
}

} // namespace racewindow
