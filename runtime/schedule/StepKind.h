#ifndef RACEWINDOW_SCHEDULE_STEPKIND_H
#define RACEWINDOW_SCHEDULE_STEPKIND_H

#include <cstdint>

namespace racewindow {

enum class StepKind : uint8_t {
#define RW_STEP(Name, Words, Changes) Name,
#include "schedule/StepKinds.def"
};

constexpr const char *wordsFor(StepKind Kind) {
  constexpr const char *Table[] = {
#define RW_STEP(Name, Words, Changes) Words,
#include "schedule/StepKinds.def"
  };
  return Table[static_cast<uint8_t>(Kind)];
}

/// Two steps on one object commute unless one of them changes it.
constexpr bool changesObject(StepKind Kind) {
  constexpr bool Table[] = {
#define RW_STEP(Name, Words, Changes) Changes,
#include "schedule/StepKinds.def"
  };
  return Table[static_cast<uint8_t>(Kind)];
}

} // namespace racewindow

#endif
