#include "explore/Watchdog.h"

#include "Command.h"

#include "llvm/Support/MemoryBuffer.h"

#include <sys/syscall.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace racewindow::tool {

static std::string readProc(int Thread, StringRef File) {
  auto Text = MemoryBuffer::getFileAsStream(
      "/proc/" + Twine(Thread) + "/task/" + Twine(Thread) + "/" + File);
  return Text ? (*Text)->getBuffer().str() : "";
}

// As opposed to running, stopped, or waiting for a disk.
static bool isAsleep(int Thread) {
  const std::string Status = readProc(Thread, "stat");
  return StringRef(Status).rsplit(") ").second.starts_with("S");
}

static long currentSystemCall(int Thread) {
  const std::string Line = readProc(Thread, "syscall");
  long Number = -1;
  return StringRef(Line).split(' ').first.getAsInteger(10, Number) ? -1
                                                                   : Number;
}

static std::string describeSystemCall(long Number) {
#define RW_CALL(Name)                                                          \
  {                                                                            \
    SYS_##Name, #Name                                                          \
  }
  static constexpr std::pair<long, const char *> Blocking[] = {
      RW_CALL(read),
      RW_CALL(write),
      RW_CALL(readv),
      RW_CALL(writev),
      RW_CALL(open),
      RW_CALL(openat),
      RW_CALL(poll),
      RW_CALL(ppoll),
      RW_CALL(select),
      RW_CALL(pselect6),
      RW_CALL(ioctl),
      RW_CALL(connect),
      RW_CALL(accept),
      RW_CALL(accept4),
      RW_CALL(recvfrom),
      RW_CALL(recvmsg),
      RW_CALL(sendto),
      RW_CALL(sendmsg),
      RW_CALL(sendfile),
      RW_CALL(splice),
      RW_CALL(flock),
      RW_CALL(fcntl),
      RW_CALL(futex),
      RW_CALL(wait4),
      RW_CALL(waitid),
      RW_CALL(semop),
      RW_CALL(semtimedop),
      RW_CALL(msgsnd),
      RW_CALL(msgrcv),
      RW_CALL(mq_timedsend),
      RW_CALL(pause),
      RW_CALL(nanosleep),
      RW_CALL(clock_nanosleep),
      RW_CALL(epoll_wait),
      RW_CALL(epoll_pwait),
      RW_CALL(rt_sigsuspend),
      RW_CALL(io_getevents),
      RW_CALL(io_uring_enter),
      RW_CALL(mq_timedreceive),
      RW_CALL(rt_sigtimedwait)};
#undef RW_CALL
  for (const auto &[Known, Name] : Blocking)
    if (Known == Number)
      return std::string("the system call ") + Name;
  return Number < 0 ? "a system call" : "system call " + std::to_string(Number);
}

Error Watchdog::check(const Worker &Watched, bool IsLastChance) {
  const SharedChannel &Shared = Watched.channel();
  const Result Seen = Shared.Outcome;
  const Clock::time_point Now = Clock::now();
  if (!LastChange || Seen.Heartbeat != Heartbeat) {
    LastChange = Now;
    Heartbeat = Seen.Heartbeat;
  }
  const Clock::duration Quiet = Now - *LastChange;
  if (Quiet < (IsLastChance ? 500ms : 3s))
    return Error::success();
  if (!Shared.RuntimeVersion)
    return Quiet > 10s || IsLastChance ? Watched.notInstrumented()
                                       : Error::success();
  if (Seen.MayAwaitSymbolizer && Quiet < 60s)
    return Error::success();

  const std::string Who = "thread " + std::to_string(Seen.RunningTask);
  if (isAsleep(Seen.RunningSystemThread)) {
    const long Call = currentSystemCall(Seen.RunningSystemThread);
    const bool AwaitsChild = Call == SYS_wait4 || Call == SYS_waitid;
    if (!AwaitsChild || Quiet > 60s)
      return failure(Who + " blocks in " + describeSystemCall(Call) +
                     ", by a way that the scheduler does not model, so no "
                     "other thread can run");
  }
  if (Quiet > 60s)
    return failure(Who + " has run for a minute without reaching instrumented "
                         "code; if it spins in a library, instrument that too");
  return Error::success();
}

} // namespace racewindow::tool
