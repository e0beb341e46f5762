#ifndef RACEWINDOW_SCHEDULE_STEPKIND_H
#define RACEWINDOW_SCHEDULE_STEPKIND_H

#include <cstdint>

namespace racewindow {

enum class StepKind : uint8_t {
#define RW_STEP(Name, Words, Does) Name,
#include "schedule/StepKinds.def"
};

enum class Effect : uint8_t {
  None, ///< It commutes with every step.
  Read,
  Write,
  Update,
  Order, ///< It changes the object, but passes no value that is worth a search.
  Global, ///< It commutes with no step.
};

constexpr const char *wordsFor(StepKind Kind) {
  constexpr const char *Table[] = {
#define RW_STEP(Name, Words, Does) Words,
#include "schedule/StepKinds.def"
  };
  return Table[static_cast<uint8_t>(Kind)];
}

constexpr Effect effectOf(StepKind Kind) {
  constexpr Effect Table[] = {
#define RW_STEP(Name, Words, Does) Effect::Does,
#include "schedule/StepKinds.def"
  };
  return Table[static_cast<uint8_t>(Kind)];
}

constexpr bool readsValue(StepKind Kind) {
  return effectOf(Kind) == Effect::Read || effectOf(Kind) == Effect::Update;
}

constexpr bool writesValue(StepKind Kind) {
  return effectOf(Kind) == Effect::Write || effectOf(Kind) == Effect::Update;
}

constexpr bool isPlainAccess(StepKind Kind) {
  return Kind == StepKind::Read || Kind == StepKind::Write;
}

/// Whether the order of two threads' steps can matter.
constexpr bool areDependent(StepKind A, StepKind B, bool OnSameObject) {
  const Effect First = effectOf(A);
  const Effect Second = effectOf(B);
  if (First == Effect::Global || Second == Effect::Global)
    return true;
  return OnSameObject && First != Effect::None && Second != Effect::None &&
         (First != Effect::Read || Second != Effect::Read);
}

} // namespace racewindow

#endif
