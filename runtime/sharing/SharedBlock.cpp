#include "sharing/SharedBlock.h"

#include "detect/Stack.h"

namespace racewindow {
namespace {

// docs/reports.md states these.
constexpr uint64_t FewestHandOvers = 100;
constexpr uint64_t RoundLength = 512;
constexpr uint64_t BusyAccesses = 2 * RoundLength;

constexpr size_t MostParties = 64;
constexpr size_t MostSamples = 8;

uint64_t maskOf(Address At, size_t Size) {
  return UINT64_MAX >> (SharedBlockSize - Size) << (At % SharedBlockSize);
}

} // namespace

bool Contest::isWorthReporting() const {
  return Samples.size() > 1 && (HasBusyRivals || HandOvers >= FewestHandOvers);
}

SharedBlock::Bytes SharedBlock::Party::recent() const {
  return {ThisRound.Touched | LastRound.Touched,
          ThisRound.Written | LastRound.Written};
}

bool SharedBlock::Party::isRivalOf(const Party &Other) const {
  const Bytes Mine = recent();
  const Bytes Theirs = Other.recent();
  return Mine.Touched && Theirs.Touched && (Mine.Written | Theirs.Written) &&
         !(Mine.Written & Theirs.Touched) && !(Theirs.Written & Mine.Touched);
}

void SharedBlock::Party::sample(const Thread &T, Pc Site,
                                const AccessInfo &Access) {
  if (!Sample)
    Sample = create<Event>();
  *Sample = {T.Info, currentStack(Site), T.Locks, Access};
}

bool SharedBlock::moveToFront(const Thread &T) {
  Party *Mine = std::ranges::find(Parties, T.Info.Number, &Party::Number);
  if (Mine == Parties.end()) {
    if (Parties.size() == MostParties) {
      if (Parties.back().Sample)
        destroy(Parties.back().Sample);
      Parties.pop();
    }
    Mine = &Parties.push({});
    Mine->Number = T.Info.Number;
  }
  if (Mine == Parties.begin())
    return false;
  Mine->TookOverUnordered = !T.Clock.covers(Parties[0].LastAccess);
  std::rotate(Parties.begin(), Mine, Mine + 1);
  return true;
}

Contest &SharedBlock::accuseFirstTwo() {
  if (!Evidence)
    Evidence = create<Contest>();
  Vector<Event> &Samples = Evidence->Samples;
  for (const Party &Rival : std::span(Parties).first(2)) {
    if (!Rival.Sample)
      continue;
    Event *Old = std::ranges::find_if(Samples, [&](const Event &Each) {
      return Each.Thread.Number == Rival.Number;
    });
    if (Old != Samples.end())
      *Old = *Rival.Sample;
    else if (Samples.size() < MostSamples)
      Samples.push(*Rival.Sample);
  }
  return *Evidence;
}

void SharedBlock::noteAccess(const Thread &T, Pc Site,
                             const AccessInfo &Access) {
  const bool ChangedHands = moveToFront(T);
  Party &Me = Parties[0];
  const uint64_t Mask = maskOf(Access.At, Access.Size);
  Me.ThisRound.Touched |= Mask;
  Me.ThisRound.Written |= isWrite(Access.Kind) ? Mask : 0;
  Me.LastAccess = T.Now;
  const bool EndsRound = ++Me.Accesses % RoundLength == 0;

  // A thread's first access would have fetched the block in any layout.
  const bool HasRival = Parties.size() > 1 && Me.isRivalOf(Parties[1]);
  const bool IsHandOver = HasRival && ChangedHands && Me.Accesses > 1;

  // A write names the cause better than the read before it.
  if (Me.Sample ? isWrite(Access.Kind) && !isWrite(Me.Sample->Access->Kind)
                : IsHandOver || EndsRound)
    Me.sample(T, Site, Access);
  if (IsHandOver)
    ++accuseFirstTwo().HandOvers;
  if (!EndsRound)
    return;
  if (HasRival && Me.TookOverUnordered &&
      std::min(Me.Accesses, Parties[1].Accesses) >= BusyAccesses) {
    Contest &Against = accuseFirstTwo();
    Against.HasBusyRivals = true;
    Against.HandOvers = std::max<uint64_t>(Against.HandOvers, 1);
  }
  Me.LastRound = std::exchange(Me.ThisRound, {});
}

void SharedBlock::forget(Address At, size_t Size) {
  const uint64_t Kept = ~maskOf(At, Size);
  for (Party &Each : Parties) {
    for (Bytes *Round : {&Each.ThisRound, &Each.LastRound})
      *Round = {Round->Touched & Kept, Round->Written & Kept};
    if (Each.recent().Touched)
      continue;
    Each.Accesses = 0;
    if (Event *Stale = std::exchange(Each.Sample, nullptr))
      destroy(Stale);
  }
}

} // namespace racewindow
