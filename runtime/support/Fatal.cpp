#include "support/Fatal.h"

#include "support/Syscall.h"

#include <cerrno>
#include <unistd.h>

namespace racewindow {

void writeAll(int Descriptor, std::string_view Text) {
  while (!Text.empty()) {
    const long Written =
        rawSyscall(SYS_write, Descriptor, Text.data(), Text.size());
    if (Written > 0)
      Text.remove_prefix(Written);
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
