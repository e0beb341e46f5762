// Follows the choices that a plan spells out.
#ifndef RACEWINDOW_SCHEDULE_STRATEGY_SCRIPT_H
#define RACEWINDOW_SCHEDULE_STRATEGY_SCRIPT_H

#include "schedule/Choice.h"
#include "support/Vector.h"

namespace racewindow {

/// The option for \p Wanted, unless it is missing or blocked.
const Option *findOption(std::span<const Option> Options, Choice Wanted);

/// Reads a script as priorities, so that any rearrangement of a schedule, or a
/// schedule of another build, is still a plan. Each thread takes its choices in
/// order; of the threads that can, the one whose next choice is earliest goes.
class LenientScript {
public:
  explicit LenientScript(std::span<const Choice> Script);

  /// Null if the script has nothing to say.
  const Option *pick(std::span<const Option> Options);

private:
  static constexpr uint32_t None = UINT32_MAX;

  uint32_t nextOf(TaskId Task) const {
    return Task < First.size() ? First[Task] : None;
  }
  const Option *pickValue(std::span<const Option> Options);
  uint32_t placeOf(const Option &Step, std::span<const Option> Options) const;

  std::span<const Choice> Choices;

  /// Each thread's unused choices, as a list through Following.
  Vector<uint32_t> First;
  Vector<uint32_t> Following;
  uint32_t Position = 0;
};

} // namespace racewindow

#endif
