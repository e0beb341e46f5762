#ifndef RACEWINDOW_TOOLS_EXPLORE_FAILURE_H
#define RACEWINDOW_TOOLS_EXPLORE_FAILURE_H

#include "explore/Runner.h"

#include <tuple>

namespace racewindow::tool {

/// How a run failed, closely enough to know the same failure again.
struct Symptom {
  enum class Type : uint8_t { Finding, Signal, ExitStatus };

  Type Is = Type::Finding;

  /// The FindingKind, the signal or the status.
  unsigned Number = 0;
  SiteId Site = 0;

  bool operator==(const Symptom &) const = default;

  /// Empty if the run passed or did not end.
  static std::optional<Symptom> of(const Run &Ended);
  std::string describe() const;
};

/// A failing schedule, with all that it takes to run it again.
struct Failure {
  Symptom Shown;
  Rules Model;
  std::vector<Choice> Script;
  std::vector<SiteId> Points;
  uint32_t CycleStart = NoStep;
  TaskId StarvedTask = 0;
  uint64_t Checksum = 0;

  /// Of each step. These and what follows are not saved.
  std::vector<uint32_t> Contexts;
  unsigned Preemptions = 0;
  unsigned Oddities = 0;
  unsigned Switches = 0;

  static Failure of(const Run &Ended, Symptom Shown);

  Trial trial(ScriptMode Mode) const;

  /// Lower is easier to read.
  auto complexity() const {
    return std::tuple(Preemptions + Oddities, Switches, Script.size());
  }
};

/// Runs \p Found in a new process, which prints its report. Returns whether it
/// failed; a run that strays from the schedule is an error unless \p Mode is
/// lenient.
llvm::Expected<bool> showFailure(const Target &Program, const Failure &Found,
                                 ScriptMode Mode, Visibility How);

} // namespace racewindow::tool

#endif
