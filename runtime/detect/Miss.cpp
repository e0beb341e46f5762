// The handlers here save only the registers that they use, and hand over to
// each other by jumps. So the quick ones stay small, and each trusts the one
// before.
#include "detect/Miss.h"

#include "detect/Check.h"
#include "detect/Observers.h"
#include "detect/WayBack.h"

#define RW_HANDLER [[clang::preserve_most, gnu::noinline]] void

namespace racewindow {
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

/// Inline code lets no site through that reaches into a second page.
RW_HANDLER passTwoGates(Address At, abi::Site &Site) {
  RW_DESCRIBE_WAY_BACK();
  FastState &State = *__racewindow_state;
  const bool IsWrite = Site.Limit & SiteFlags::Writes;
  const Address Last = At + lastOffsetOf(Site);
  if (!isLastInLog(State, At) || touchGate(State, At, IsWrite) != openKey(At) ||
      touchGate(State, Last, IsWrite) != openKey(Last)) [[clang::musttail]]
    return handleMissSlowly(At, Site);
}

/// For a hot site within a shared page.
RW_HANDLER admitMembers(Address At, abi::Site &Site) {
  RW_DESCRIBE_WAY_BACK();
  FastState &State = *__racewindow_state;
  const Thread &T = ownerOf(State);
  Granule *All = granulesOf(gateAt(State, At));
  for (const abi::SiteMember &Each : membersOf(Site)) {
    const Address First = At + Each.Offset;
    if (!(Each.IsWrite ? admitRange(T, All, First, Each.Size, AccessKind::Write)
                       : admitRange(T, All, First, Each.Size,
                                    AccessKind::Read))) [[clang::musttail]]
      return handleMissSlowly(At, Site);
  }
}

RW_INLINE bool admitAsOne(const Thread &T, Granule *All, Address At,
                          const abi::Site &Site) {
  const unsigned First = At % GranuleSize;
  const unsigned Last = First + lastOffsetOf(Site);
  if (Last < GranuleSize && (Site.Limit & SiteFlags::IsUniform)) {
    Granule &Only = granuleAt(All, At);
    return Site.Limit & SiteFlags::Writes
               ? Only.admitNarrow(T, AccessKind::Write, First, Last)
               : Only.admitPlain(T, false) ||
                     Only.admitNarrow(T, AccessKind::Read, First, Last);
  }
  const auto Admits = [&](SiteShape::Stretch Bytes, bool IsWrite) {
    return !Bytes.Size ||
           admitPlainRange(T, All, At + Bytes.Offset, Bytes.Size, IsWrite);
  };
  const auto Shape = std::bit_cast<SiteShape>(Site.Shape);
  return Site.Shape && Admits(Shape.Written, true) && Admits(Shape.Read, false);
}

RW_HANDLER handleAnySite(Address At, abi::Site &Site) {
  RW_DESCRIBE_WAY_BACK();
  FastState &State = *__racewindow_state;
  const abi::Gate &Gate = gateAt(State, At);
  if (!isSharing(Gate, At) || !isLastInLog(State, At) ||
      (At % PageSize) + lastOffsetOf(Site) >= PageSize) [[unlikely]]
    [[clang::musttail]] return passTwoGates(At, Site);
  if (isSampled(State)) [[unlikely]]
    [[clang::musttail]] return handleMissSlowly(At, Site);
  if (!admitAsOne(ownerOf(State), granulesOf(Gate), At, Site))
      [[clang::musttail]]
    return admitMembers(At, Site);
}

template <bool IsWrite>
RW_HANDLER handleSimpleSite(Address At, abi::Site &Site) {
  RW_DESCRIBE_WAY_BACK();
  FastState &State = *__racewindow_state;
  const abi::Gate &Gate = gateAt(State, At);
  if (!mayAskGranules(State, Gate, At) ||
      (At % GranuleSize) + lastOffsetOf(Site) >= GranuleSize ||
      !granuleAt(granulesOf(Gate), At).admitPlain(ownerOf(State), IsWrite))
      [[unlikely]]
    [[clang::musttail]] return handleAnySite(At, Site);
}

} // namespace

void checkMembers(Address At, abi::Site &Site) {
  if (isPassingThrough())
    return;
  // Taken before the scope, which may give an unknown thread its log.
  FastState &State = *__racewindow_state;
  const bool IsLogged = isLogging(State) && isLastInLog(State, At);
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  if (T.IgnoredAccesses)
    return;
  Warmth Is = Warmth::Logged;
  if (!IsLogged)
    Is = countRun(Site) ? Warmth::Frequent : Warmth::Cold;
  else if (Granule *All = granulesBehind(State, At); All && isSampled(State))
    noteSimplicity(Site, All, At);
  for (const abi::SiteMember &Each : membersOf(Site)) {
    const SiteAccess Member = SiteAccess::of(Each);
    if (IsObserved) [[unlikely]]
      notifyAccess(T, {Member.Site, At + Member.Offset, Member.Size,
                       Member.Kind, true, Site.IsMerged != 0});
    if (isChecking(T))
      checkMember(T, At, Member, Is);
  }
}

[[clang::preserve_most]] void handleMiss(Address At, abi::Site &Site) {
  RW_DESCRIBE_WAY_BACK();
  const uint64_t Flags = loadShared(Site.Limit);
  if (Flags & SiteFlags::ReadsSimply) [[clang::musttail]]
    return handleSimpleSite<false>(At, Site);
  if (Flags & SiteFlags::WritesSimply) [[clang::musttail]]
    return handleSimpleSite<true>(At, Site);
  [[clang::musttail]] return handleAnySite(At, Site);
}

} // namespace racewindow
