#ifndef RACEWINDOW_TOOLS_EXPLORE_RUNNER_H
#define RACEWINDOW_TOOLS_EXPLORE_RUNNER_H

#include "explore/Watchdog.h"

namespace racewindow::tool {

/// Keeps up to a number of workers busy, from one thread.
class Runner {
public:
  Runner(const Target &ToRun, unsigned Jobs,
         Visibility How = Visibility::Hidden);

  bool hasRoom() const { return busyCount() < Slots.size(); }
  size_t busyCount() const;

  llvm::Error start(Trial Next);

  /// The next run to end; empty at the deadline or after an interrupt.
  llvm::Expected<std::optional<Run>> wait(Clock::time_point Deadline);

  /// Starts a trial and waits for it. Nothing else may be running.
  llvm::Expected<std::optional<Run>> runOne(Trial Only,
                                            Clock::time_point Deadline);

  /// An error if a run that is still going looks stuck.
  llvm::Error diagnose() { return watch(/*IsLastChance=*/true); }

  /// Ends the runs that are still going.
  void abandon();

  /// The signal by which the user asked to stop, or 0.
  static int interruption();

  /// Lets waits go on until the user asks again.
  static void acknowledgeInterruption();

private:
  struct Slot {
    std::unique_ptr<Worker> Hand;
    Watchdog Guard;

    bool isBusy() const { return Hand && Hand->isBusy(); }
  };

  llvm::Error watch(bool IsLastChance);

  const Target &Program;
  Visibility Mode;
  std::vector<Slot> Slots;
  Clock::time_point NextWatch;
};

} // namespace racewindow::tool

#endif
