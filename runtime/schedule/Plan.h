// What `racewindow explore` asks of one run of the program.
#ifndef RACEWINDOW_SCHEDULE_PLAN_H
#define RACEWINDOW_SCHEDULE_PLAN_H

#include "schedule/Choice.h"

namespace racewindow {

/// What counts as a behaviour of the program. The same for a whole search.
struct Rules {
  uint8_t Signal = 0;
  bool IgnoresRaces = false;
  bool HasWeakMemory = false;
  bool HasEarlyTimeouts = true;
  bool HasSpuriousWakeUps = true;
};

/// Who decides once the script has run out. Those up to Pct need no lists.
enum class StrategyKind : uint8_t {
  Default,
  Random,
  Pct,
  Ski,
  Surw,
  ReadsFrom,
  RaceFuzzer,
  Postpone,
  Hint,
};

enum class ScriptMode : uint8_t {
  Exact,   ///< The run diverges if a choice is not on offer.
  Lenient, ///< The choices are priorities, and need not be possible.
  Replay,  ///< Exact, and the finding must come at its end, with Checksum.
};

/// "A read of the event Reader sees (or never sees) a write of Writer."
struct Constraint {
  Address Object = 0;
  uint64_t Reader = 0;
  uint64_t Writer = 0; ///< 0 for the initial value.
  bool IsPositive = true;
};

constexpr uint32_t NoStep = UINT32_MAX;

struct Plan {
  Rules Model;
  StrategyKind Strategy = StrategyKind::Default;
  ScriptMode Script = ScriptMode::Exact;

  bool MayFork = false;
  bool PrintsReport = false;
  bool TrapsAtFinding = false;
  bool ListsOptions = false;
  bool LogsAccesses = false;
  bool LearnsCommunication = false;

  /// States are hashed from the end of the script on. With HashesOrder they
  /// include who knows of the last accesses at the marked sites.
  bool HashesStates = false;
  bool HashesOrder = false;
  bool FreezesClock = false;

  /// Options and states are wanted from this step on, even within the script.
  uint32_t FirstListed = NoStep;

  /// An exit status to report as a failure, or 0.
  uint8_t FailingStatus = 0;

  /// The script from here on is a cycle, which starves StarvedTask.
  uint32_t CycleStart = NoStep;
  TaskId StarvedTask = 0;

  uint32_t StepLimit = NoStep;

  /// For how many steps a thread that can run may be passed over.
  static constexpr uint32_t LeastPatience = 2000;
  uint32_t Patience = LeastPatience;

  /// The k and d of PCT.
  uint32_t ExpectedSteps = 0;
  uint32_t Depth = 1;

  uint64_t Seed = 0;
  uint64_t Checksum = 0;

  /// The location whose accesses SURW interleaves uniformly.
  Address Target = 0;
};

} // namespace racewindow

#endif
