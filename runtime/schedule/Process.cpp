#include "schedule/Process.h"

#include "schedule/Session.h"
#include "support/File.h"
#include "support/Syscall.h"

#include <csignal>
#include <dirent.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>

namespace racewindow {
namespace {

struct FileId {
  dev_t Device;
  ino_t Inode;

  bool operator==(const FileId &) const = default;
};

constinit Immortal<Vector<FileId>> Inherited;

FileId fileOf(int Descriptor) {
  struct stat Status{};
  rawSyscall(SYS_fstat, Descriptor, &Status);
  return {Status.st_dev, Status.st_ino};
}

bool hasOwnPeer(int Socket) {
  ucred Peer{};
  socklen_t Size = sizeof Peer;
  rawSyscall(SYS_getsockopt, Socket, SOL_SOCKET, SO_PEERCRED, &Peer, &Size);
  return Peer.pid == rawSyscall(SYS_getpid);
}

bool watchesOnlyPrivate(int Set) {
  Text Path;
  Text Info;
  readFile((Path << "/proc/thread-self/fdinfo/" << Set).terminated(), Info);
  for (std::string_view Rest = Info.view(); !Rest.empty();) {
    std::string_view Line = takeUntil(Rest, "\n");
    if (!consume(Line, "tfd:"))
      continue;
    Line = trim(Line);
    const std::optional<uint64_t> Watched = parseNumber(takeUntil(Line, " "));
    if (!Watched || !isPrivateDescriptor(static_cast<int>(*Watched)))
      return false;
  }
  return !Info.empty();
}

} // namespace

Vector<int> openDescriptors() {
  Vector<int> Open;
  const long Folder =
      rawSyscall(SYS_open, "/proc/thread-self/fd", O_RDONLY | O_CLOEXEC);
  alignas(dirent64) char Buffer[1024];
  for (long Size; (Size = rawSyscall(SYS_getdents64, Folder, Buffer,
                                     sizeof Buffer)) > 0;) {
    for (long At = 0; At < Size;) {
      const auto &Entry = *reinterpret_cast<const dirent64 *>(Buffer + At);
      const std::optional<uint64_t> Number = parseNumber(Entry.d_name);
      if (Number && static_cast<long>(*Number) != Folder)
        Open.push(static_cast<int>(*Number));
      At += Entry.d_reclen;
    }
  }
  rawSyscall(SYS_close, Folder);
  return Open;
}

void noteInheritedDescriptors() {
  for (const int Descriptor : openDescriptors())
    Inherited->push(fileOf(Descriptor));
}

bool isInherited(int Descriptor) {
  return std::ranges::find(*Inherited, fileOf(Descriptor)) != Inherited->end();
}

bool isPrivateDescriptor(int Descriptor) {
  Text Path;
  Path << "/proc/thread-self/fd/" << Descriptor;
  char Buffer[64];
  const long Size =
      rawSyscall(SYS_readlink, Path.terminated(), Buffer, sizeof Buffer);
  const std::string_view Target(Buffer, std::max(Size, 0L));
  if (Target == "anon_inode:[eventpoll]")
    return watchesOnlyPrivate(Descriptor);
  if (Target.starts_with("socket:"))
    return hasOwnPeer(Descriptor);
  return Target == "anon_inode:[eventfd]" ||
         (Target.starts_with("pipe:") && !isInherited(Descriptor));
}

Vector<AddressRange> sharedMappings() {
  Vector<AddressRange> Shared;
  Text Maps;
  readFile("/proc/thread-self/maps", Maps);
  for (std::string_view Rest = Maps.view(); !Rest.empty();) {
    std::string_view Line = takeUntil(Rest, "\n");
    const Address Start = parseNumber(takeUntil(Line, "-"), 16).value_or(0);
    const Address End = parseNumber(takeUntil(Line, " "), 16).value_or(0);
    const std::string_view Rights = takeUntil(Line, " ");
    if (contains(Rights, "w") && contains(Rights, "s") &&
        Start != addressOf(&session()))
      Shared.push({Start, End});
  }
  return Shared;
}

bool hasChildren() {
  siginfo_t Unused;
  return rawSyscall(SYS_waitid, P_ALL, 0, &Unused, WEXITED | WNOHANG | WNOWAIT,
                    0) == 0;
}

bool hasPosixTimers() {
  Text Timers;
  readFile("/proc/self/timers", Timers);
  return !Timers.empty();
}

bool hasTimers() {
  for (const int Which : {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF}) {
    itimerval Timer{};
    rawSyscall(SYS_getitimer, Which, &Timer);
    if (timerisset(&Timer.it_value))
      return true;
  }
  return hasPosixTimers();
}

uint64_t pendingSignals() {
  uint64_t Pending = 0;
  rawSyscall(SYS_rt_sigpending, &Pending, sizeof Pending);
  return Pending;
}

Disposition dispositionOf(int Signal) {
  uint64_t Action[4] = {};
  rawSyscall(SYS_rt_sigaction, Signal, 0, Action, sizeof(uint64_t));
  constexpr uint64_t Ignore = 1;
  return {Action[0] > Ignore, (Action[1] & SA_RESTART) != 0};
}

} // namespace racewindow
