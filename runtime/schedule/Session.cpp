#include "schedule/Session.h"

#include "detect/Tuning.h"
#include "options/Options.h"
#include "report/Symbols.h"
#include "schedule/Accesses.h"
#include "schedule/Answer.h"
#include "schedule/Findings.h"
#include "schedule/ForkServer.h"
#include "schedule/Task.h"
#include "schedule/state/State.h"
#include "support/Apart.h"
#include "support/Fatal.h"
#include "support/Syscall.h"

#include <fcntl.h>
#include <sys/mman.h>

namespace racewindow {

SharedChannel *AttachedChannel;
bool IsSearching;

namespace {

SharedChannel *mapChannel(int Memory) {
  const long Mapped = rawSyscall(SYS_mmap, 0, sizeof(SharedChannel),
                                 PROT_READ | PROT_WRITE, MAP_SHARED, Memory, 0);
  if (Mapped < 0)
    fatal({"cannot map the memory that ", ChannelVariable,
           " names; a wrapper around the program must leave its descriptors "
           "open, and the address space must not be limited"});
  rawSyscall(SYS_close, Memory);
  auto *Shared = pointerTo<SharedChannel>(Mapped);
  Shared->RuntimeVersion = ChannelVersion;
  if (Shared->ToolVersion != ChannelVersion)
    fatal({"the program and the racewindow command differ in version"});
  return Shared;
}

} // namespace

void startScheduler() {
  const char *Value = initialVariable(ChannelVariable);
  std::string_view Rest = Value ? Value : "";
  const std::optional<uint64_t> Memory = parseNumber(takeUntil(Rest, ","));
  const std::optional<uint64_t> Socket = parseNumber(Rest);
  if (!Memory || !Socket)
    return;
  // The programs that this one starts run live.
  *const_cast<char *>(Value) = '-';
  // What the runtime needs differs from run to run, and must not move the
  // program's own mappings.
  mapMemoryApart();
  // Under an observer the logs and gates go unused, and small ones fork faster.
  Tuned.LogWords = 16;
  Tuned.Gates = 4;
  AttachedChannel = mapChannel(static_cast<int>(*Memory));
  session().clearRun();
  if (options().Rule != RuleKind::Race)
    refuse({"rule=window cannot be combined with explore or replay"});
  rawSyscall(SYS_fcntl, *Socket, F_SETFD, FD_CLOEXEC);
  prepareForkServer(static_cast<int>(*Socket));
  observeAccesses();
  interceptFindings();
}

void stopScheduler() {
  if (!isAttached())
    return;
  stopStateHashing();
  ThisTask = nullptr;
  AttachedChannel = nullptr;
  IsSearching = false;
}

void beginSearch() {
  pinToProcessor();
  if (plan().MayFork)
    serveForks();
  IsSearching = true;
  // The tool clears the outcome before each run.
  Result &Outcome = session().Outcome;
  Outcome.TaskCount = allTasks().size();
  Outcome.RunningSystemThread = ThisTask->SystemId = rawSyscall(SYS_gettid);
  startAnswering();
  startWatchingAccesses();
  if (plan().HashesStates)
    startStateHashing();
}

void endRun(RunEnd How) {
  session().Outcome.Is = How;
  stopSymbolizer();
  rawSyscall(SYS_exit_group, How == RunEnd::Finding ? Options().ExitCode : 0);
  __builtin_unreachable();
}

void refuse(std::initializer_list<std::string_view> Parts) {
  char *Out = session().Message;
  const char *End = Out + sizeof(session().Message) - 1;
  for (const std::string_view Part : Parts)
    Out = std::ranges::copy(takeFront(Part, End - Out), Out).out;
  *Out = '\0';
  endRun(RunEnd::Refused);
}

} // namespace racewindow
