#include "schedule/strategy/Script.h"

namespace racewindow {

const Option *findOption(std::span<const Option> Options, Choice Wanted) {
  for (const Option &Each : Options)
    if (Each.Is == Wanted && Each.Rank != Standing::Blocked)
      return &Each;
  return nullptr;
}

LenientScript::LenientScript(std::span<const Choice> Script) : Choices(Script) {
  Following.resize(Choices.size());
  for (size_t I = Choices.size(); I--;) {
    if (Choices[I].isValue())
      continue;
    const TaskId Task = Choices[I].number();
    while (First.size() <= Task)
      First.push(None);
    Following[I] = std::exchange(First[Task], I);
  }
}

// Values belong to the step before them.
const Option *LenientScript::pickValue(std::span<const Option> Options) {
  if (Position < Choices.size() && Choices[Position].isValue())
    return findOption(Options, Choices[Position++]);
  return nullptr;
}

uint32_t LenientScript::placeOf(const Option &Step,
                                std::span<const Option> Options) const {
  const uint32_t Place = nextOf(Step.Is.number());
  if (Place == None || Step.Rank == Standing::Blocked)
    return None;
  const bool StandsIn = Step.Is.type() == Choice::Type::Run &&
                        Step.Is != Choices[Place] &&
                        !findOption(Options, Choices[Place]);
  return Step.Is == Choices[Place] || StandsIn ? Place : None;
}

const Option *LenientScript::pick(std::span<const Option> Options) {
  if (Options.front().Is.isValue())
    return pickValue(Options);
  while (Position < Choices.size() && Choices[Position].isValue())
    ++Position;

  const Option *Picked = nullptr;
  uint32_t Earliest = None;
  for (const Option &Each : Options) {
    const uint32_t Place = placeOf(Each, Options);
    // Going straight on beats a thread that was passed over while blocked.
    if (Place == Position || (Place < Earliest && Earliest != Position)) {
      Picked = &Each;
      Earliest = Place;
    }
  }
  if (Picked) {
    First[Picked->Is.number()] = Following[Earliest];
    Position = Earliest + 1;
  }
  return Picked;
}

} // namespace racewindow
