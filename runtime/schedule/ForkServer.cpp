#include "schedule/ForkServer.h"

#include "report/SignalMask.h"
#include "schedule/Process.h"
#include "schedule/Task.h"
#include "support/File.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace racewindow {
namespace {

int Socket;
cpu_set_t Processors;
bool IsPinned;

struct ReadPosition {
  int Descriptor;
  off_t Offset;
};

bool isOnlyRead(int Descriptor) {
  struct stat Status;
  return rawSyscall(SYS_fstat, Descriptor, &Status) == 0 &&
         (S_ISREG(Status.st_mode) || S_ISCHR(Status.st_mode)) &&
         (rawSyscall(SYS_fcntl, Descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

/// Copies share open files and shared memory, and inherit no children or
/// timers. Some locks remember their owner's id, which a copy does not keep.
bool canCopy(Vector<ReadPosition> &Positions) {
  for (const int Descriptor : openDescriptors()) {
    if (isOnlyRead(Descriptor))
      Positions.push(
          {Descriptor, rawSyscall(SYS_lseek, Descriptor, 0, SEEK_CUR)});
    else if (!isInherited(Descriptor))
      return false;
  }
  return allTasks().size() == 1 && CurrentActor->Held.entries().empty() &&
         sharedMappings().empty() && !hasChildren() && !hasTimers();
}

// With no exit signal, so that the program's own handling of SIGCHLD is beside
// the point.
long copyProcess() {
  void *RobustList = nullptr;
  size_t RobustSize = 0;
  rawSyscall(SYS_get_robust_list, 0, &RobustList, &RobustSize);
  const long Child =
      rawSyscall(SYS_clone, CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID, 0, 0,
                 systemIdField(pthread_self()));
  if (Child < 0)
    refuse(
        {"cannot fork the program: ", describeError(static_cast<int>(-Child))});
  if (Child == 0) {
    rawSyscall(SYS_set_robust_list, RobustList, RobustSize);
    rawSyscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  }
  return Child;
}

void unpin() {
  if (IsPinned)
    rawSyscall(SYS_sched_setaffinity, 0, sizeof Processors, &Processors);
}

} // namespace

void prepareForkServer(int ToTool) {
  Socket = ToTool;
  noteInheritedDescriptors();
}

void pinToProcessor() {
  if (!IsPinned &&
      rawSyscall(SYS_sched_getaffinity, 0, sizeof Processors, &Processors) < 0)
    return;
  unsigned Current = 0;
  rawSyscall(SYS_getcpu, &Current, 0, 0);
  cpu_set_t Only{};
  CPU_SET(Current, &Only);
  IsPinned |= rawSyscall(SYS_sched_setaffinity, 0, sizeof Only, &Only) == 0;
}

const cpu_set_t *unpinnedProcessors() {
  return IsPinned ? &Processors : nullptr;
}

void serveForks() {
  Vector<ReadPosition> Positions;
  // The program may have closed the socket, along with all that it inherited.
  if (!isInherited(Socket) || !canCopy(Positions))
    return;
  const ScopedSignalMask NoSignals;
  for (uint64_t Runs = 1;; ++Runs) {
    for (const ReadPosition &Each : Positions)
      rawSyscall(SYS_lseek, Each.Descriptor, Each.Offset, SEEK_SET);
    const long Child = copyProcess();
    if (Child == 0)
      return;
    int Status = 0;
    while (rawSyscall(SYS_wait4, Child, &Status, __WALL, 0) == -EINTR) {
    }
    // Now and then the kernel gets to move the server to a freer processor.
    const bool Moves = Runs % 64 == 0;
    if (Moves)
      unpin();
    char Go = 0;
    if (rawSyscall(SYS_write, Socket, &Status, sizeof Status) !=
            sizeof Status ||
        rawSyscall(SYS_read, Socket, &Go, 1) != 1)
      rawSyscall(SYS_exit_group, 0);
    if (Moves)
      pinToProcessor();
  }
}

} // namespace racewindow
