#include "support/File.h"

#include "support/Syscall.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>

namespace racewindow {

int readFile(const char *Path, Text &Contents) {
  const long File = rawSyscall(SYS_open, Path, O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return static_cast<int>(-File);
  long Count = 0;
  size_t Total = 0;
  do {
    char Buffer[2048];
    Count = rawSyscall(SYS_read, File, Buffer, sizeof(Buffer));
    std::string_view Part(Buffer, std::max(Count, 0L));
    if (Total == 0)
      consume(Part, "\xef\xbb\xbf");
    Contents << Part;
    Total += Part.size();
    if (Total > MaxFileSize)
      Count = -EFBIG;
  } while (Count > 0 || Count == -EINTR);
  rawSyscall(SYS_close, File);
  return static_cast<int>(-Count);
}

std::string_view describeError(int Number) {
  // Unlike strerror, this neither allocates nor consults the locale.
  const char *Words = strerrordesc_np(Number);
  return Words ? Words : "Unknown error";
}

} // namespace racewindow
