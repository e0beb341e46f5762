// A child made with no exit signal is invisible to wait(), but exec gives it
// SIGCHLD back. So the invisible child is a keeper that never calls exec, and
// the program is the keeper's child. The keeper shares our memory and our
// thread pointer, so it makes raw system calls and nothing else.
#include "report/Subprocess.h"

#include "report/SignalMask.h"

#include <cerrno>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" [[gnu::visibility("hidden")]] long
racewindowClone(long Flags, void *StackTop,
                void (*Function)(racewindow::Subprocess *),
                racewindow::Subprocess *Argument);

static_assert(SYS_clone == 56);
asm(R"(
  .pushsection .text
  .type racewindowClone, @function
racewindowClone:
  mov %rdx, %r9
  mov %rcx, %r8
  mov $56, %eax
  syscall
  test %rax, %rax
  jz 1f
  ret
1:
  mov %r8, %rdi
  call *%r9
  .size racewindowClone, . - racewindowClone
  .popsection
)");

namespace racewindow {
namespace {

constexpr size_t StackSize = 16384;

/// Reading the debug information of a very large program takes minutes.
constexpr int PatienceMilliseconds = 300'000;

uint64_t inodeOf(int Descriptor) {
  struct stat Status = {};
  rawSyscall(SYS_fstat, Descriptor, &Status);
  return S_ISSOCK(Status.st_mode) ? Status.st_ino : 0;
}

long descriptorLimit() {
  rlimit Limit = {};
  rawSyscall(SYS_getrlimit, RLIMIT_NOFILE, &Limit);
  return static_cast<long>(std::min<rlim_t>(Limit.rlim_cur, INT32_MAX));
}

/// Programs count on getting the lowest free number.
int moveOutOfTheWay(int Descriptor) {
  constexpr long FirstFree = STDERR_FILENO + 1;
  const long High = std::max(FirstFree, std::min(descriptorLimit(), 1024L) - 8);
  long Moved = rawSyscall(SYS_fcntl, Descriptor, F_DUPFD_CLOEXEC, High);
  if (Moved < 0)
    Moved = rawSyscall(SYS_fcntl, Descriptor, F_DUPFD_CLOEXEC, FirstFree);
  rawSyscall(SYS_close, Descriptor);
  return static_cast<int>(Moved);
}

void closeFrom(long First) {
  if (rawSyscall(SYS_close_range, First, UINT32_MAX, 0) == 0)
    return;
  for (const long Limit = descriptorLimit(); First < Limit; ++First)
    rawSyscall(SYS_close, First);
}

[[noreturn]] void exitAlone(int Status) {
  rawSyscall(SYS_exit, Status);
  __builtin_unreachable();
}

} // namespace

void Subprocess::runProgram(Subprocess *Self) {
  rawSyscall(SYS_execve, Self->Arguments[0], Self->Arguments,
             Self->Environment);
  exitAlone(127);
}

void Subprocess::runKeeper(Subprocess *Self) {
  rawSyscall(SYS_dup2, Self->FarSocket, STDIN_FILENO);
  rawSyscall(SYS_dup2, Self->FarSocket, STDOUT_FILENO);
  closeFrom(STDERR_FILENO);
  rawSyscall(SYS_open, "/dev/null", O_WRONLY);
  restoreDefaultAction(SIGCHLD, SA_NOCLDSTOP);

  const long Program =
      racewindowClone(CLONE_VM | CLONE_VFORK | SIGCHLD,
                      Self->Stacks + StackSize, runProgram, Self);
  closeFrom(STDIN_FILENO);
  if (Program < 0)
    exitAlone(1);

  const uint64_t Awaited = signalBit(SIGCHLD) | signalBit(SIGTERM);
  while (rawSyscall(SYS_rt_sigtimedwait, &Awaited, 0, 0, sizeof(Awaited)) ==
         -EINTR) {
  }
  rawSyscall(SYS_kill, Program, SIGKILL);
  rawSyscall(SYS_wait4, Program, 0, 0, 0);
  exitAlone(0);
}

bool Subprocess::isOwnedByThisProcess() const {
  return Keeper && Owner == rawSyscall(SYS_getpid);
}

bool Subprocess::stillHasSocket() const {
  return inodeOf(Socket) == SocketInode;
}

void Subprocess::start(const char *const *NewArguments,
                       const char *const *NewEnvironment) {
  if (isOwnedByThisProcess() && stillHasSocket())
    return;
  stop();

  int Ends[2] = {};
  if (rawSyscall(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends))
    return;
  Socket = moveOutOfTheWay(Ends[0]);
  FarSocket = moveOutOfTheWay(Ends[1]);
  SocketInode = inodeOf(Socket);
  Arguments = NewArguments;
  Environment = NewEnvironment;
  Owner = rawSyscall(SYS_getpid);
  if (!Stacks)
    Stacks = static_cast<char *>(mapMemory(2 * StackSize));

  if (Socket >= 0 && FarSocket >= 0) {
    // The keeper inherits the mask, and must never run the program's handlers.
    // A debugger would take it for a thread, were it traced.
    const ScopedSignalMask BlockAll;
    Keeper = std::max(0L, racewindowClone(CLONE_VM | CLONE_UNTRACED,
                                          Stacks + (2 * StackSize), runKeeper,
                                          this));
  }
  rawSyscall(SYS_close, FarSocket);
  if (!Keeper)
    rawSyscall(SYS_close, Socket);
}

void Subprocess::stop() {
  if (!Keeper)
    return;
  if (stillHasSocket())
    rawSyscall(SYS_close, Socket);

  // Until it is reaped, its id cannot name another process.
  if (isOwnedByThisProcess() &&
      rawSyscall(SYS_wait4, Keeper, 0, __WCLONE | WNOHANG, 0) == 0) {
    rawSyscall(SYS_kill, Keeper, SIGTERM);
    while (rawSyscall(SYS_wait4, Keeper, 0, __WCLONE, 0) == -EINTR) {
    }
  }
  Keeper = 0;
}

bool Subprocess::exchange(std::string_view Request, std::string_view Terminator,
                          Text &Reply) const {
  if (rawSyscall(SYS_sendto, Socket, Request.data(), Request.size(),
                 MSG_NOSIGNAL, 0, 0) != static_cast<long>(Request.size()))
    return false;
  Reply.clear();
  while (!Reply.view().ends_with(Terminator)) {
    pollfd Wanted = {Socket, POLLIN, 0};
    const long Ready = rawSyscall(SYS_poll, &Wanted, 1, PatienceMilliseconds);
    if (Ready == -EINTR)
      continue;
    if (Ready <= 0 || !stillHasSocket())
      return false;
    char Buffer[4096];
    const long Count = rawSyscall(SYS_read, Socket, Buffer, sizeof(Buffer));
    if (Count <= 0)
      return false;
    Reply << std::string_view(Buffer, Count);
  }
  return true;
}

bool Subprocess::ask(std::string_view Request, std::string_view Terminator,
                     Text &Reply) {
  if (Keeper && exchange(Request, Terminator, Reply))
    return true;
  stop();
  return false;
}

} // namespace racewindow
