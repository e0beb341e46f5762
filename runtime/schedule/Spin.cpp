#include "schedule/Spin.h"

#include "support/HashMap.h"

namespace racewindow {
namespace {

/// Two looks at one variable are common in code that does not spin.
constexpr uint8_t VisitsThatSpin = 3;

constexpr size_t MostRemembered = 4096;

struct Visits {
  uint64_t Effects;
  uint8_t Count;
};

uint64_t Effects;
RW_THREAD_LOCAL uint64_t OwnEffects;
uint64_t IdleYields;
constinit Immortal<HashMap<Visits>> ByEvent;

} // namespace

void noteEffect() {
  ++Effects;
  ++OwnEffects;
  IdleYields = 0;
}

std::optional<StepKind> endsSlice(Task &Self, Address At) {
  constexpr uint32_t AccessesPerSlice = 20'000;
  constexpr uint32_t AccessesThatSpin = 2'000;
  PlainSpin &Spin = Self.Spin;
  Address &Seen = Spin.Recent[(scatter(At) >> 32) % std::size(Spin.Recent)];
  if (std::exchange(Seen, At) != At || Spin.OwnEffects != OwnEffects) {
    Spin.Repeats = 0;
    Spin.OwnEffects = OwnEffects;
  }
  if (Spin.Repeats < AccessesThatSpin) {
    ++Spin.Repeats;
    Spin.Anchor = At;
  } else if (At == Spin.Anchor) {
    return StepKind::Yield;
  }
  if (++Self.AccessesSinceStep >= AccessesPerSlice)
    return StepKind::Compute;
  return std::nullopt;
}

uint64_t idleYields() { return IdleYields; }

bool isYield(const Task &Self) {
  const Step &What = Self.Next->What;
  bool Yields = What.Kind == StepKind::Yield || What.Kind == StepKind::Sleep;
  if (readsValue(What.Kind) || What.Kind == StepKind::System ||
      What.Kind == StepKind::Join) {
    if (ByEvent->size() == MostRemembered)
      ByEvent->clear();
    Visits &Last =
        (*ByEvent)[mixHash(mixHash(Self.Context, What.Object), Self.Id)];
    if (Last.Effects != Effects)
      Last = {Effects, 0};
    Last.Count += Last.Count < VisitsThatSpin;
    Yields = Last.Count == VisitsThatSpin;
  }
  IdleYields += Yields;
  return Yields;
}

} // namespace racewindow
