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

RW_INLINE bool admitMembers(const HotSite &Hot, Address At) {
  Granule *Granules = loadShared(sharedLinksAt(At).Granules);
  if (!Granules) [[unlikely]]
    return false;
  const Thread &T = *ThisHost.Current;
  for (const SiteAccess &Each : Hot.members()) {
    const Address First = At + Each.Offset;
    if (!(Each.Kind == AccessKind::Read
              ? admitRange(T, Granules, First, Each.Size, AccessKind::Read)
              : admitRange(T, Granules, First, Each.Size, AccessKind::Write)))
      return false;
  }
  return true;
}

} // namespace

void racewindowHandleMiss(Address At, abi::Site &Site) {
  const HotSite &Hot = HotSites[tagOf(loadShared(Site.Word))];
  FastState &State = *__racewindow_state;
  const abi::Gate &Gate = gateAt(State, At);
  if (loadShared(Hot.Writes ? Gate.WriteKey : Gate.ReadKey) != sharedKey(At) ||
      !Hot.Span || (At % PageSize) + Hot.Span > PageSize ||
      !admitMembers(Hot, At))
    checkMembers(At, Site);
  else if (isSampled(State)) [[unlikely]]
    takeSample(At, Hot.Writes ? AccessKind::Write : AccessKind::Read);
}
