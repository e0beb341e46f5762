#include "explore/Request.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

#include <csignal>
#include <cstring>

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
                      "Schedules to run at once; 0 for one on each core (1)",
                      cl::init(1)};
  Flag<std::string> Shard{"shard", "I/N", "Do the I-th of N disjoint parts"};
  Flag<std::string> Out{"out", "file",
                        "Where to save a failing schedule (PROGRAM.schedule)"};
  Flag<bool> IgnoreRaces{"ignore-races", "",
                         "Switch threads at a race instead of reporting it"};
  Flag<std::string> Signal{
      "signal", "name",
      "Deliver this signal once, at any point where it has a handler"};
  Flag<MemoryModel> Model{
      "memory-model", "model", "What an atomic load may read",
      cl::values(
          clEnumValN(MemoryModel::Sequential, "sc", "The latest store"),
          clEnumValN(MemoryModel::C11, "c11", "Any store that C++ allows"))};
  Flag<unsigned> Depth{"depth", "d",
                       "The bug depth for pct and ski (1 to 5 in turn)"};
  Flag<unsigned> Steps{"max-steps", "n",
                       "Cut a schedule short after this many steps (2000000)",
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

Limits limitsFrom(const Flags &Given) {
  Limits Bounds;
  Bounds.Jobs = Given.Jobs ? Given.Jobs.getValue()
                           : hardware_concurrency().compute_thread_count();
  Bounds.MayFork = !Given.Fresh;
  Bounds.Shrinks = !Given.NoShrink;
  if (Given.Schedules)
    Bounds.Schedules = Given.Schedules;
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

} // namespace

Expected<Request> Request::parse(const Invocation &Call) {
  Flags Given;
  Request Asked;
  ArrayRef<const char *> Words;
  if (Error Bad = Call.parseOptionsAndProgram().moveInto(Words))
    return Bad;
  if (Error Bad = settingsFrom(Given).moveInto(Asked.Chosen))
    return Bad;
  if (Error Bad = Target::find(Words).moveInto(Asked.Program))
    return Bad;

  Asked.Bounds = limitsFrom(Given);
  Asked.IsTimeDefault = !Given.Time.getNumOccurrences();
  if (!Asked.IsTimeDefault || !Given.Schedules)
    Asked.Time = std::chrono::duration_cast<Clock::duration>(
        std::chrono::duration<double>(Given.Time));

  Asked.OutPath = sys::path::filename(Asked.Program.path()).str() + ".schedule";
  if (Given.Out.getNumOccurrences())
    if (Error Bad = checkWritable(Asked.OutPath = Given.Out))
      return Bad;
  return Asked;
}

} // namespace racewindow::tool
