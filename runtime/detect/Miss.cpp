#include "detect/Miss.h"

#include "detect/Check.h"
#include "detect/Observers.h"

using namespace racewindow;

namespace {

void checkMember(Thread &T, Address Lowest, const SiteAccess &Member,
                 Warmth Is) {
  const CheckedAccess Access = {
      Member.Site, {Member.Kind, Lowest + Member.Offset, Member.Size}, Is};
  forEachPiece(Access.Info.At, Member.Size, [&](Address At, size_t Size) {
    if (Is != Warmth::Logged ||
        !passesFilters(*T.Home->Log, At, Size, Member.Kind))
      checkPiece(T, Access, At, Size);
  });
}

[[gnu::noinline]] void checkMembers(Address At, abi::Site &Site) {
  if (isPassingThrough())
    return;
  // Taken before the scope, which may give an unknown thread its log.
  FastState &State = *__racewindow_state;
  const bool IsLogged =
      isLogging(State) && tagOf(wordAt(State, State.Position - 1));
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  if (T.IgnoredAccesses)
    return;
  Warmth Is = Warmth::Logged;
  if (!IsLogged)
    Is = countRun(Site) ? Warmth::Frequent : Warmth::Cold;
  for (const abi::SiteMember &Each : membersOf(Site)) {
    const SiteAccess Member = SiteAccess::of(Each);
    if (IsObserved) [[unlikely]]
      notifyAccess(T, {Member.Site, At + Member.Offset, Member.Size,
                       Member.Kind, true, Site.IsMerged != 0});
    if (isChecking(T))
      checkMember(T, At, Member, Is);
  }
}

[[gnu::noinline]] void checkOnSharedPage(Address At, abi::Site &Site) {
  const Thread &T = *ThisHost.Current;
  Granule *Granules = loadShared(sharedLinksAt(At).Granules);
  bool Writes = false;
  for (const abi::SiteMember &Each : membersOf(Site)) {
    const Address First = At + Each.Offset;
    Writes |= Each.IsWrite;
    if (!Granules ||
        !(Each.IsWrite
              ? admitRange(T, Granules, First, Each.Size, AccessKind::Write)
              : admitRange(T, Granules, First, Each.Size, AccessKind::Read))) {
      checkMembers(At, Site);
      return;
    }
  }
  if (isSampled(*__racewindow_state)) [[unlikely]]
    takeSample(At, 1, Writes ? AccessKind::Write : AccessKind::Read);
}

} // namespace

// Most sites lie within one granule. That case makes no call and needs few
// registers.
void racewindowHandleMiss(Address At, abi::Site &Site) {
  FastState &State = *__racewindow_state;
  const uint64_t Tag = loadShared(Site.Word);
  // A cold site's word is beyond the limit, as is one that leaves the page.
  if (loadShared(gateAt(State, At).ReadKey) != sharedKey(At) ||
      logWord(At % PageSize, 0) + Tag >= Site.Limit) [[unlikely]]
    return checkMembers(At, Site);
  const unsigned First = At % GranuleSize;
  const unsigned Last = First + PageSize - payloadOf(Site.Limit);
  Granule *Granules = loadShared(sharedLinksAt(At).Granules);
  if (Last >= GranuleSize || !Granules || isSampled(State))
    return checkOnSharedPage(At, Site);
  Granule &Only = Granules[At % PageSize / GranuleSize];
  const Thread &T = *ThisHost.Current;
  if (!(Tag >= loadShared(LowestWriteTag)
            ? Only.admitWhole(T, AccessKind::Write, AllQuarters)
            : Only.admitWhole(T, AccessKind::Read, QuartersOf[First][Last])))
    return checkOnSharedPage(At, Site);
}
