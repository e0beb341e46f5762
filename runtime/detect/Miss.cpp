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

RW_INLINE bool admitMembers(const abi::Site &Site, Address At) {
  Granule *Granules = loadShared(sharedLinksAt(At).Granules);
  if (!Granules) [[unlikely]]
    return false;
  const Thread &T = *ThisHost.Current;
  const abi::SiteMember *Each = membersOf(Site).data();
  for (unsigned Left = Site.MemberCount; Left; --Left, ++Each) {
    const Address First = At + Each->Offset;
    if (!(Each->IsWrite
              ? admitRange(T, Granules, First, Each->Size, AccessKind::Write)
              : admitRange(T, Granules, First, Each->Size, AccessKind::Read)))
      return false;
  }
  return true;
}

} // namespace

void racewindowHandleMiss(Address At, abi::Site &Site) {
  FastState &State = *__racewindow_state;
  // A cold site's word is beyond the limit, as is one that leaves the page.
  const uint64_t Word = logWord(At % PageSize, 0) + loadShared(Site.Word);
  if (loadShared(gateAt(State, At).ReadKey) != sharedKey(At) ||
      Word >= Site.Limit || !admitMembers(Site, At)) [[unlikely]]
    checkMembers(At, Site);
  else if (isSampled(State)) [[unlikely]]
    takeSample(At, HotSites[tagOf(Word)].Writes ? AccessKind::Write
                                                : AccessKind::Read);
}
