#ifndef RACEWINDOW_TOOLS_EXPLORE_PROGRESS_H
#define RACEWINDOW_TOOLS_EXPLORE_PROGRESS_H

#include "explore/Watchdog.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

namespace racewindow::tool {

/// One line that rewrites itself on a terminal, and nothing elsewhere.
class ProgressLine {
public:
  static constexpr std::chrono::milliseconds Interval{200};

  ~ProgressLine() { erase(); }

  void update(uint64_t Schedules) {
    const Clock::time_point Now = Clock::now();
    if (!IsTerminal || Now < Shown + Interval)
      return;
    Shown = Now;
    const std::chrono::duration<double> Elapsed = Now - Start;
    llvm::errs() << llvm::formatv("\r\33[Kexplore: {0} schedules in {1:F1} s, "
                                  "{2:F0} a second",
                                  Schedules, Elapsed.count(),
                                  Schedules / Elapsed.count());
  }

  void erase() const {
    if (Shown != Start)
      llvm::errs() << "\r\33[K";
  }

private:
  const bool IsTerminal = llvm::errs().is_displayed();
  const Clock::time_point Start = Clock::now();
  Clock::time_point Shown = Start;
};

} // namespace racewindow::tool

#endif
