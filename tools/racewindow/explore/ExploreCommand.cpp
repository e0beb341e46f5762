#include "Command.h"
#include "explore/Exploration.h"
#include "explore/ScheduleFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

#include <csignal>
#include <cstring>
#include <unistd.h>

using namespace llvm;

namespace racewindow::tool {
namespace {

enum class MemoryModel : uint8_t { Sequential, C11 };

template <typename T> struct Flag : cl::opt<T> {
  template <typename... More>
  Flag(StringRef Name, StringRef Value, StringRef Help, const More &...Rest)
      : cl::opt<T>(Name, cl::value_desc(Value), cl::desc(Help),
                   cl::cat(options()), Rest...) {}
};

struct Flags {
  std::string StrategyHelp = "How to search: " + join(strategyNames(), ", ");
  Flag<std::string> Strategy{"strategy", "name", StrategyHelp,
                             cl::init("auto")};
  Flag<uint64_t> Schedules{"schedules", "n", "Stop after this many schedules"};
  Flag<double> Time{"time", "seconds",
                    "Stop after this long (10 if there is no other limit)",
                    cl::init(10)};
  Flag<uint64_t> Seed{"seed", "n", "Fixes every random choice (1)",
                      cl::init(1)};
  Flag<unsigned> Jobs{"jobs", "n",
                      "Schedules to run at once; 0 for one on each "
                      "core (1)",
                      cl::init(1)};
  Flag<std::string> Shard{"shard", "I/N", "Do the I-th of N disjoint parts"};
  Flag<std::string> Out{"out", "file",
                        "Where to save a failing schedule "
                        "(PROGRAM.schedule)"};
  Flag<bool> IgnoreRaces{"ignore-races", "",
                         "Switch threads at a race instead of reporting it"};
  Flag<std::string> Signal{"signal", "name",
                           "Deliver this signal once, at any "
                           "point where it has a handler"};
  Flag<MemoryModel> Model{
      "memory-model", "model", "What an atomic load may read",
      cl::values(
          clEnumValN(MemoryModel::Sequential, "sc", "The latest store"),
          clEnumValN(MemoryModel::C11, "c11", "Any store that C++ allows"))};
  Flag<unsigned> Depth{"depth", "d",
                       "The bug depth for pct and ski (1 to 5 in "
                       "turn)"};
  Flag<unsigned> Steps{"max-steps", "n",
                       "Cut a schedule short after this many "
                       "steps (2000000)",
                       cl::init(Settings().StepLimit)};
  Flag<bool> NoEarlyTimeouts{"no-early-timeouts", "",
                             "Fire a timeout only when its time has come"};
  Flag<bool> NoSpurious{"no-spurious-wake-ups", "",
                        "Never wake a waiter without a reason"};
  Flag<bool> Fresh{"fresh", "", "Start a new process for each schedule"};
  Flag<bool> NoShrink{"no-shrink", "",
                      "Show a failing schedule as it was found"};
};

Expected<uint8_t> parseSignal(StringRef Given) {
  const std::string Upper = Given.upper();
  StringRef Name = Upper;
  Name.consume_front("SIG");
  int Number = 0;
  if (Name.consume_front("RTMIN") && (Name.empty() || Name.consume_front("+")))
    Number =
        Name.empty() || to_integer(Name, Number, 10) ? Number + SIGRTMIN : 0;
  else if (!to_integer(Name, Number, 10))
    for (int Each = 1; Each < SIGRTMIN; ++Each)
      if (const char *Known = sigabbrev_np(Each); Known && Name == Known)
        Number = Each;
  if (Number < 1 || Number > SIGRTMAX)
    return failure("--signal: unknown signal '" + Given + "'");
  if (Number == SIGKILL || Number == SIGSTOP)
    return failure("--signal: '" + Given + "' cannot have a handler");
  return Number;
}

// Taking I modulo N serves those who count from 0 and those who count from 1.
Error parseShard(StringRef Given, Settings &Chosen) {
  const auto [Index, Count] = Given.split('/');
  if (!to_integer(Index.trim(), Chosen.Shard, 10) ||
      !to_integer(Count.trim(), Chosen.ShardCount, 10) || !Chosen.ShardCount ||
      Chosen.Shard > Chosen.ShardCount)
    return failure("--shard: '" + Given + "' is not I/N with I from 1 to N");
  Chosen.Shard %= Chosen.ShardCount;
  if (Chosen.ShardCount > 1 && Chosen.Strategy == "exhaustive")
    return failure("--shard: an exhaustive search needs all of its states in "
                   "one place; use --jobs");
  return Error::success();
}

Error checkRanges(const Flags &Given) {
  constexpr unsigned MostJobs = 256;
  constexpr unsigned MostDepth = 1000;
  constexpr double MostSeconds = 1e9;
  if (!is_contained(strategyNames(), Given.Strategy))
    return failure("--strategy: unknown strategy '" + Given.Strategy +
                   "'; choose from " + join(strategyNames(), ", "));
  if (Given.Schedules.getNumOccurrences() && Given.Schedules == 0)
    return failure("--schedules must be at least 1");
  if (!(Given.Time > 0) || Given.Time > MostSeconds)
    return failure("--time must be a positive number of seconds");
  if (Given.Jobs > MostJobs)
    return failure("--jobs must be at most " + Twine(MostJobs));
  if (Given.Depth.getNumOccurrences() &&
      (Given.Depth == 0 || Given.Depth > MostDepth))
    return failure("--depth must be from 1 to " + Twine(MostDepth));
  if (Given.Steps == 0 || Given.Steps > MaxSteps)
    return failure("--max-steps must be from 1 to " + Twine(MaxSteps));
  return Error::success();
}

Expected<Settings> settingsFrom(const Flags &Given) {
  if (Error Bad = checkRanges(Given))
    return Bad;
  Settings Chosen;
  Chosen.Strategy = Given.Strategy;
  Chosen.Seed = Given.Seed;
  Chosen.Depth = Given.Depth;
  Chosen.StepLimit = Given.Steps;
  Chosen.Model.IgnoresRaces = Given.IgnoreRaces;
  Chosen.Model.HasWeakMemory = Given.Model == MemoryModel::C11;
  Chosen.Model.HasEarlyTimeouts = !Given.NoEarlyTimeouts;
  Chosen.Model.HasSpuriousWakeUps = !Given.NoSpurious;
  if (Given.Signal.getNumOccurrences())
    if (Error Bad = parseSignal(Given.Signal).moveInto(Chosen.Model.Signal))
      return Bad;
  if (Given.Shard.getNumOccurrences())
    if (Error Bad = parseShard(Given.Shard, Chosen))
      return Bad;
  return Chosen;
}

/// The limits for each of \p TestCount tests, from now on.
Limits limitsFrom(const Flags &Given, Clock::time_point Start, size_t Index,
                  size_t TestCount) {
  Limits Bounds;
  Bounds.Jobs = Given.Jobs ? Given.Jobs.getValue()
                           : hardware_concurrency().compute_thread_count();
  Bounds.MayFork = !Given.Fresh;
  Bounds.Shrinks = !Given.NoShrink;
  if (Given.Schedules)
    Bounds.Schedules = Given.Schedules;
  if (Given.Time.getNumOccurrences() || !Given.Schedules) {
    const Clock::time_point Now = Clock::now();
    Bounds.Deadline = Start + std::chrono::duration_cast<Clock::duration>(
                                  std::chrono::duration<double>(Given.Time));
    Bounds.FairShare = Now + ((Bounds.Deadline - Now) / (TestCount - Index));
    // The default is no reason to leave a test without a single schedule.
    if (!Given.Time.getNumOccurrences())
      Bounds.Deadline = Now + std::chrono::minutes(1);
  }
  return Bounds;
}

// A long search must not end in a schedule that cannot be saved.
Error checkWritable(StringRef Path) {
  const StringRef Parent = sys::path::parent_path(Path);
  const std::string Tested = (sys::fs::exists(Path) ? Path
                              : Parent.empty()      ? "."
                                                    : Parent)
                                 .str();
  std::error_code Bad = sys::fs::access(Tested, sys::fs::AccessMode::Write);
  if (Path.empty() || sys::fs::is_directory(Path))
    Bad = std::make_error_code(std::errc::is_a_directory);
  return Bad ? failure("--out: cannot write '" + Path + "': " + Bad.message())
             : Error::success();
}

std::string quoteForShell(StringRef Word) {
  if (!Word.empty() && all_of(Word, [](char Each) {
        return isAlnum(Each) || StringRef("%+,-./:=@_").contains(Each);
      }))
    return Word.str();
  return "'" + join(split(Word, '\''), "'\\''") + "'";
}

void printReplayCommand(const Target &Program, StringRef Path) {
  outs() << "explore: to see it again, run: racewindow replay "
         << quoteForShell(Path) << " --";
  for (const std::string &Word : Program.Words)
    outs() << ' ' << quoteForShell(Word);
}

Error presentFailure(const Target &Program, const Verdict &Reached,
                     StringRef Path) {
  const ScheduleFile Schedule{Program.Fingerprint, Program.Test,
                              *Reached.Found};
  Error NotSaved = writeToOutput(Path, [&](raw_ostream &Out) {
    Out << Schedule.print();
    return Error::success();
  });
  Expected<bool> Shown = showFailure(Program, *Reached.Found,
                                     ScriptMode::Replay, Visibility::Shown);
  if (!Shown)
    return joinErrors(std::move(NotSaved), Shown.takeError());
  if (NotSaved)
    outs() << "explore: cannot save the schedule: "
           << toString(std::move(NotSaved));
  else
    printReplayCommand(Program, Path);
  const unsigned Count = Reached.Found->Preemptions;
  outs() << "\nexplore: failed at schedule " << Reached.FailedAt << " ("
         << Count << " preemptions)\n";
  return Error::success();
}

void printPass(const Verdict &Reached, const Twine &Label) {
  outs() << "explore: " << Label
         << (Reached.IsVerified ? "verified, all " : "no failure in ")
         << Reached.Schedules << " schedules\n";
  outs().flush();
}

// Ctrl-C is a way to say "enough", but whoever sent anything else should see
// that the search did not run its course.
void passOnTermination() {
  const int Number = Runner::interruption();
  if (!Number || Number == SIGINT)
    return;
  sigset_t Only;
  sigemptyset(&Only);
  sigaddset(&Only, Number);
  signal(Number, SIG_DFL);
  raise(Number);
  sigprocmask(SIG_UNBLOCK, &Only, nullptr);
}

Expected<Outcome> exploreTests(Target Program, ArrayRef<std::string> Tests,
                               const Flags &Given, const Settings &Chosen,
                               StringRef OutPath) {
  const Clock::time_point Start = Clock::now();
  Verdict Total;
  Total.IsVerified = true;
  for (size_t I = 0; I < Tests.size() && !Runner::interruption(); ++I) {
    Program.Test = Tests[I];
    const std::string Label = Tests[I].empty() ? "" : Tests[I] + ": ";
    Expected<Verdict> Reached =
        explore(Program, Chosen, limitsFrom(Given, Start, I, Tests.size()));
    if (!Reached)
      return failure(Label + toString(Reached.takeError()));
    for (const std::string &Note : Reached->Notes)
      outs() << "explore: " << Label << Note << '\n';
    outs().flush();
    if (Reached->Found) {
      if (Error Bad = presentFailure(Program, *Reached, OutPath))
        return Bad;
      return Outcome::Finding;
    }
    if (!Label.empty())
      printPass(*Reached, Label);
    Total.Schedules += Reached->Schedules;
    Total.IsVerified &= Reached->IsVerified;
  }
  if (Runner::interruption()) {
    outs() << "explore: interrupted\n";
    Total.IsVerified = false;
  }
  printPass(Total, "");
  passOnTermination();
  return Outcome::Clean;
}

} // namespace

Expected<Outcome> runExplore(const Invocation &Call) {
  Flags Given;
  if (Error Bad = Call.parseOptions())
    return Bad;
  Expected<Settings> Chosen = settingsFrom(Given);
  if (!Chosen)
    return Chosen.takeError();
  Expected<Target> Program = Target::find(Call.Program);
  if (!Program)
    return Program.takeError();

  std::string OutPath =
      sys::path::filename(Program->path()).str() + ".schedule";
  if (Given.Out.getNumOccurrences())
    if (Error Bad = checkWritable(OutPath = Given.Out))
      return Bad;
  std::vector<std::string> Tests(1);
  if (Program->UsesGoogleTest)
    if (Error Bad = Program->listTests().moveInto(Tests))
      return Bad;
  return exploreTests(*Program, Tests, Given, *Chosen, OutPath);
}

} // namespace racewindow::tool
