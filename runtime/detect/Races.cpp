#include "detect/Races.h"

#include "detect/Access.h"
#include "detect/History.h"
#include "detect/SyncTable.h"
#include "report/Report.h"
#include "support/HashMap.h"

namespace racewindow {
namespace {

struct Range {
  Address At;
  size_t Size;
};

SpinLock BenignLock;
Immortal<Vector<Range>> Benign;
bool HasBenign;

/// Pairs of sites that were printed, and pairs of stacks that were not: a
/// suppression may apply to one caller and not to another.
SpinLock SeenLock;
Immortal<HashMap<bool>> SeenSites;
Immortal<HashMap<bool>> SeenStacks;

bool isBenign(Address At) {
  if (!loadShared(HasBenign))
    return false;
  const Guard Hold(BenignLock);
  return std::ranges::any_of(
      *Benign, [&](const Range &Each) { return At - Each.At < Each.Size; });
}

void addBenign(Address At, size_t Size) {
  const Guard Hold(BenignLock);
  Benign->removeIf([&](Range Old) { return Old.At == At && Old.Size <= Size; });
  Benign->push({At, Size});
  storeShared(HasBenign, true);
}

bool markIfSuppressedGlobal(Address At) {
  std::span<const char> Global;
  callWithVectorsSaved([&] { Global = suppressedGlobalAt(At); });
  if (!Global.empty())
    addBenign(addressOf(Global.data()), Global.size());
  return !Global.empty();
}

uint64_t pairKey(uint64_t A, uint64_t B) {
  return scatter(std::min(A, B)) + std::max(A, B);
}

Pc siteOf(const Record &Access) {
  return Access.stack() > LostChain ? chainHead(Access.stack()) : 0;
}

/// A record does not keep where the access began. It is the aligned place that
/// fits the bytes still known to be its own, or else the start of those.
AccessInfo describe(const PendingRace &Race) {
  const Address Begin = pageBase(Race.At) + Race.Known.Begin;
  const size_t Size = Race.Earlier.size();
  if (Size == Record::LargeSize)
    return {Race.Earlier.kind(), Begin, Race.Known.size()};
  if (Size >= Race.Known.size())
    return {Race.Earlier.kind(), Begin, Size};
  return {Race.Earlier.kind(), Race.At - ((Race.At - Begin) % Size), Size};
}

/// A record that was recalled from a log has only its site.
void completeFromLog(Event &Earlier, const PendingRace &Race) {
  const Epoch When = Race.Earlier.When;
  const Pc Site = siteOf(Race.Earlier);
  std::optional<uint64_t> Position;
  searchHistory({When.slot(), pageBase(Race.At), Extent::of(Race.At, 1), 0,
                 When.time() - 1, When.time()},
                [&](const LoggedAccess &Access) {
                  if (Access.At == When.time() && Access.Site == Site)
                    Position = Access.Position;
                  return !Position;
                });
  if (!Position)
    return;
  const LoggedContext Context = contextAt(When.slot(), *Position);
  Earlier.Stack = extendChain(Context.Callers, Site);
  Earlier.Locks = Context.Locks;
}

bool print(const Thread &T, const Record &Current, const AccessInfo &Access,
           const PendingRace &Race) {
  Finding Found;
  Found.Kind = Race.Earlier.kind() == AccessKind::Free
                   ? FindingKind::UseAfterFree
                   : FindingKind::DataRace;
  Found.At = Race.At;
  Found.Events.push({T.Info, Current.stack(), Current.locks(), Access});
  Event &Earlier =
      Found.Events.push({threadAt(Race.Earlier.When), Race.Earlier.stack(),
                         Race.Earlier.locks(), describe(Race)});
  if (Race.Earlier.isRecalled())
    completeFromLog(Earlier, Race);
  bool IsPrinted = false;
  callWithVectorsSaved([&] {
    if (Callbacks.Locate)
      Found.Where = Callbacks.Locate(Race.At);
    IsPrinted = report(Found);
  });
  return IsPrinted;
}

} // namespace

void reportRaces(Thread &T, const Record &Current, const AccessInfo &Access) {
  for (const PendingRace &Race : T.Home->Races) {
    if (isBenign(Race.At))
      continue;
    const uint64_t Sites = pairKey(siteOf(Current), siteOf(Race.Earlier));
    const uint64_t Stacks = pairKey(Current.stack(), Race.Earlier.stack());
    {
      const Guard Hold(SeenLock);
      if (SeenSites->find(Sites) || std::exchange((*SeenStacks)[Stacks], true))
        continue;
    }
    if (print(T, Current, Access, Race)) {
      const Guard Hold(SeenLock);
      (*SeenSites)[Sites] = true;
    } else if (markIfSuppressedGlobal(Race.At)) {
      // The same stacks may go on to race on another variable.
      const Guard Hold(SeenLock);
      SeenStacks->erase(Stacks);
    }
  }
  T.Home->Races.clear();
}

void markBenign(Address At, size_t Size) {
  // An object here makes an allocation of these bytes look for the mark.
  syncAt(At);
  addBenign(At, Size);
}

void unmarkBenign(Address At, size_t Size) {
  if (!loadShared(HasBenign))
    return;
  const Guard Hold(BenignLock);
  Benign->removeIf([&](Range Old) { return Old.At - At < Size; });
}

} // namespace racewindow
