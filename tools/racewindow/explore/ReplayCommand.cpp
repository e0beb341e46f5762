#include "Command.h"
#include "explore/ScheduleFile.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace racewindow::tool {

static Expected<ScheduleFile> readSchedule(StringRef Path) {
  auto Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createFileError(Path, Text.getError());
  Expected<ScheduleFile> Schedule = ScheduleFile::parse((*Text)->getBuffer());
  if (!Schedule)
    return createFileError(Path, Schedule.takeError());
  return Schedule;
}

Expected<Outcome> runReplay(const Invocation &Call) {
  cl::opt<bool> UnderGdb("gdb", cl::cat(options()),
                         cl::desc("Run under gdb, stopped at the failure"));
  cl::opt<bool> AnyBuild(
      "any-build", cl::cat(options()),
      cl::desc("Follow the schedule as far as this build of the program "
               "allows, and pass if it no longer fails"));
  cl::opt<std::string> Path(cl::Positional, cl::Required, cl::cat(options()),
                            cl::desc("FILE -- PROGRAM [ARGS]"));
  Expected<ArrayRef<const char *>> Words = Call.parseOptionsAndProgram();
  if (!Words)
    return Words.takeError();
  Expected<ScheduleFile> Schedule = readSchedule(Path);
  if (!Schedule)
    return Schedule.takeError();
  Expected<Target> Program = Target::find(*Words);
  if (!Program)
    return Program.takeError();
  Program->Test = Schedule->Test;

  const bool IsSameBuild = Program->Fingerprint == Schedule->Fingerprint;
  if (!IsSameBuild && !AnyBuild)
    return failure("'" + Path +
                   "' was recorded with a different binary than '" +
                   Program->path() +
                   "'; explore again, or follow it loosely with --any-build");
  const bool NeedsSameCode =
      !Schedule->Found.Points.empty() || Schedule->Found.CycleStart != NoStep;
  if (!IsSameBuild && NeedsSameCode)
    return failure("'" + Path +
                   "' shows a livelock or switches threads at plain accesses, "
                   "so it fits only the binary that it was recorded with");

  Expected<bool> Fails =
      showFailure(*Program, Schedule->Found,
                  IsSameBuild ? ScriptMode::Replay : ScriptMode::Lenient,
                  UnderGdb ? Visibility::Debugged : Visibility::Shown);
  if (!Fails)
    return Fails.takeError();
  if (!*Fails)
    outs() << "replay: no failure\n";
  return *Fails ? Outcome::Finding : Outcome::Clean;
}

} // namespace racewindow::tool
