// The sizes and thresholds that trade exactness and memory for speed.
#ifndef RACEWINDOW_DETECT_TUNING_H
#define RACEWINDOW_DETECT_TUNING_H

#include "support/Base.h"

namespace racewindow {

/// Set at start-up, before the first thread is created.
struct Tuning {
  /// Opens no gate and uses no granule.
  bool Exact = false;

  /// Words in each thread's log and entries in its gate table. Powers of two,
  /// at least 16 and 4. The logs of later threads are shorter.
  uint32_t LogWords = 1U << 17;
  uint32_t Gates = 1U << 18;

  /// How many accesses are checked exactly before any code counts as hot.
  uint64_t ExactBudget = 100'000;

  /// After that, how often each site still runs exactly.
  uint16_t ColdRuns = 32;
};

[[gnu::visibility("hidden")]] extern Tuning Tuned;

} // namespace racewindow

#endif
