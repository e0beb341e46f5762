#include "report/Identity.h"

#include <tuple>

namespace racewindow {
namespace {

uint64_t combine(uint64_t Hash, uint64_t Value) {
  return scatter(scatter(Hash + 1) ^ Value);
}

uint64_t placeKey(const Frame &Place) {
  if (Place.Line)
    return combine(hashText(Place.File), Place.Line);
  return combine(addressOf(Place.In), Place.Offset);
}

/// Programs lock through a few wrappers, so only their callers tell two
/// findings about locks apart.
uint64_t eventKey(const Event &What) {
  const ResolvedStack Stack = resolveStack(What.Stack);
  if (What.Access)
    return placeKey(Stack.userFrame());
  uint64_t Key = 0;
  for (const Frame *Place : Stack.Frames)
    Key = combine(Key, placeKey(*Place));
  return Key;
}

uint64_t kindKey(const Finding &Found) {
  const bool DetailIsCause =
      Found.Detail && Found.Kind != FindingKind::FalseSharing;
  return combine(static_cast<uint64_t>(Found.Kind),
                 DetailIsCause ? hashText(Found.Detail) : 0);
}

bool isAwaited(const Finding &Found, ThreadNumber Thread) {
  return Thread != UnknownThread &&
         std::ranges::count(Found.Events, Thread, &Event::WaitsFor) > 0;
}

bool hasEqualSides(FindingKind Kind) {
  switch (Kind) {
  case FindingKind::UseAfterFree:
  case FindingKind::MutexMisuse:
  case FindingKind::AssertionFailure:
  case FindingKind::Crash:
  case FindingKind::InvariantViolation:
    return false;
  default:
    return true;
  }
}

} // namespace

uint64_t hashText(std::string_view Bytes) {
  uint64_t Hash = Bytes.size();
  for (const char Byte : Bytes)
    Hash = scatter(Hash + static_cast<unsigned char>(Byte));
  return Hash;
}

uint64_t stackKey(const Finding &Found) {
  uint64_t Key = kindKey(Found);
  for (const Event &What : Found.Events)
    Key = combine(Key, What.Stack);
  return Key;
}

uint64_t sourceKey(const Finding &Found) {
  uint64_t Sum = 0;
  for (const Event &What : Found.Events)
    Sum += combine(0, eventKey(What));
  return combine(kindKey(Found), Sum);
}

bool isSettledByInnermostPcs(const Finding &Found) {
  return std::ranges::all_of(Found.Events, [](const Event &What) {
    if (!What.Access || What.Stack <= LostChain)
      return false;
    const Frame *User = &resolveStack(What.Stack).userFrame();
    for (const Frame &Inlined : symbolize(chainHead(What.Stack)))
      if (&Inlined == User)
        return !User->IsLibrary;
    return false;
  });
}

const Frame &titleFrame(const Finding &Found) {
  if (Found.Events.empty() || !hasEqualSides(Found.Kind))
    return resolveStack(Found.Events.empty() ? EmptyChain
                                             : Found.Events[0].Stack)
        .userFrame();

  // A thread that nobody waits for is only a bystander of a deadlock.
  const auto RankOf = [&](const Event &What, const Frame &Place) {
    return std::tuple(!isAwaited(Found, What.Thread.Number), Place.IsLibrary,
                      Place.Line == 0, Place.File, Place.Line, Place.Function,
                      Place.Offset);
  };
  const Event *BestEvent = nullptr;
  const Frame *Best = nullptr;
  for (const Event &What : Found.Events) {
    const Frame &Place = resolveStack(What.Stack).userFrame();
    if (!Best || RankOf(What, Place) < RankOf(*BestEvent, *Best)) {
      BestEvent = &What;
      Best = &Place;
    }
  }
  return *Best;
}

} // namespace racewindow
