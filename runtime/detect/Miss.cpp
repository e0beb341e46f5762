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
  Granule *Granules = granulesBehind(*__racewindow_state, At);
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
    takeSample(At, Writes ? AccessKind::Write : AccessKind::Read);
}

} // namespace

// The common case makes no call and needs few registers.
void racewindowHandleMiss(Address At, abi::Site &Site) {
  FastState &State = *__racewindow_state;
  const abi::Gate &Gate = gateAt(State, At);
  const uint32_t Limit = loadShared(Site.Limit);
  const uint64_t Key = loadShared(Gate.WriteKey);
  // The test of the inline code, with a sharer's key: it fails for another
  // page, for a cold site, and for one that leaves the page.
  if (logWord(At + PageSize, 0) + loadShared(Site.Word) -
              loadShared(Gate.ReadKey) >=
          Limit ||
      !(Key & GranulesBit)) [[unlikely]]
    return checkMembers(At, Site);
  if (isSampled(State)) [[unlikely]]
    return checkOnSharedPage(At, Site);
  const Thread &T = *ThisHost.Current;
  Granule *Each =
      pointerTo<Granule>(Key - GranulesBit) + (At % PageSize / GranuleSize);
  int Left = static_cast<int>((At % GranuleSize) + (Limit % SiteShape::Reads));
  const auto AdmitAll = [&](bool IsWrite) {
    while (Each++->admitPlain(T, IsWrite))
      if ((Left -= GranuleSize) < 0)
        return true;
    return false;
  };
  if (Limit & SiteShape::Reads
          ? !AdmitAll(false)
          : !((Limit & SiteShape::Writes) && AdmitAll(true))) [[unlikely]]
    checkOnSharedPage(At, Site);
}
