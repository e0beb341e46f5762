#include "window/TraceFile.h"

#include "abi/Abi.h"
#include "report/Output.h"
#include "support/Fatal.h"
#include "support/File.h"
#include "support/Syscall.h"
#include "window/TraceFormat.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace racewindow {

constexpr size_t ChunkSize = 64 * abi::PageSize;

void TraceFile::create(std::string_view Wanted, uint64_t BytesPerBlock) {
  makeAbsolute(Base, Wanted);
  BlockSize = BytesPerBlock;
  Path << Base.view();
  if (claim())
    begin();
}

long TraceFile::check(long Result) {
  if (Result < 0)
    fatal({"trace: cannot write to '", Path.view(),
           "': ", describeError(static_cast<int>(-Result))});
  return Result;
}

/// Empties the file at Path, unless another process is writing it.
bool TraceFile::claim() {
  const int Appender = static_cast<int>(check(openForAppending(Path)));
  struct stat Status{};
  check(rawSyscall(SYS_fstat, Appender, &Status));
  if (!S_ISREG(Status.st_mode)) {
    Stream = Appender;
    return true;
  }
  rawSyscall(SYS_close, Appender);

  const long File =
      check(rawSyscall(SYS_open, Path.terminated(), O_RDWR | O_CLOEXEC));
  const bool IsFree =
      rawSyscall(SYS_flock, File, LOCK_EX | LOCK_NB) != -EWOULDBLOCK;
  if (IsFree) {
    check(rawSyscall(SYS_ftruncate, File, 0));
    // A mapping keeps the lock after the descriptor is closed.
    const long Holder =
        check(rawSyscall(SYS_mmap, 0, 1, PROT_NONE, MAP_SHARED, File, 0));
    rawSyscall(SYS_madvise, Holder, 1, MADV_DONTFORK);
  }
  rawSyscall(SYS_close, File);
  return IsFree;
}

void TraceFile::begin() {
  HasBegun = true;
  Text Header;
  Header << TraceSignature << TraceVersion << ", blocks of " << BlockSize
         << " bytes\nthread,block,time,op";
  addLine(Header.view());
}

void TraceFile::addRecord(uint64_t Block, const WindowAccess &Access) {
  Text Line;
  Line << Access.Thread << ',' << Block << ',' << Access.Time
       << (Access.IsWrite ? ",W" : ",R");
  addLine(Line.view());
}

void TraceFile::addLine(std::string_view Line) {
  if (!HasBegun) {
    Path.clear();
    Path << Base.view() << '.' << rawSyscall(SYS_getpid);
    check(claim() ? 0 : -EBUSY);
    begin();
  }
  if (Stream) {
    Text Whole;
    writeAll(*Stream, (Whole << Line << '\n').view());
    return;
  }
  if (!Chunk || Length + Line.size() >= ChunkStart + ChunkSize)
    extend();
  std::copy(Line.begin(), Line.end(), Chunk + (Length - ChunkStart));
  Length += Line.size() + 1;
}

/// Writing the line ends first also makes a full disk an error, not a SIGBUS.
void TraceFile::extend() {
  unmap();
  const long File =
      check(rawSyscall(SYS_open, Path.terminated(), O_RDWR | O_CLOEXEC));
  ChunkStart = Length & ~(abi::PageSize - 1);
  char *Blank = static_cast<char *>(mapMemory(ChunkSize));
  std::fill_n(Blank, ChunkSize, '\n');
  for (uint64_t At = Length, End = ChunkStart + ChunkSize; At < End;)
    At += check(rawSyscall(SYS_pwrite64, File, Blank, End - At, At));
  unmapMemory(Blank, ChunkSize);
  Chunk = pointerTo<char>(
      check(rawSyscall(SYS_mmap, 0, ChunkSize, PROT_READ | PROT_WRITE,
                       MAP_SHARED, File, ChunkStart)));
  rawSyscall(SYS_close, File);
}

void TraceFile::unmap() {
  if (Chunk)
    rawSyscall(SYS_munmap, std::exchange(Chunk, nullptr), ChunkSize);
}

void TraceFile::trim() {
  if (!Chunk)
    return;
  unmap();
  rawSyscall(SYS_truncate, Path.terminated(), Length);
}

void TraceFile::leaveToParent() {
  unmap();
  Length = 0;
  HasBegun = Stream.has_value();
}

} // namespace racewindow
