// The functions here save only the registers that they use, and hand over to
// each other by jumps. So the quicker ones come first and stay small.
#include "detect/Miss.h"

#include "detect/Check.h"
#include "detect/Observers.h"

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

[[clang::preserve_most, gnu::noinline]] void admitMembers(Address At,
                                                          abi::Site &Site) {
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

/// Inline code lets no site through that reaches into a second page.
[[clang::preserve_most, gnu::noinline]] void passTwoGates(Address At,
                                                          abi::Site &Site) {
  FastState &State = *__racewindow_state;
  const bool IsWrite = Site.Limit & WritingSite;
  const Address Last = At + static_cast<uint8_t>(Site.Limit);
  if (!tagOf(wordAt(State, State.Position - 1)) ||
      touchGate(State, At, IsWrite) != openKey(At) ||
      touchGate(State, Last, IsWrite) != openKey(Last)) [[clang::musttail]]
    return handleMissSlowly(At, Site);
}

/// For a site within one granule that has marks or is split.
template <AccessKind Kind>
[[clang::preserve_most, gnu::noinline]] void admitNarrow(Address At,
                                                         abi::Site &Site) {
  FastState &State = *__racewindow_state;
  Granule &Only = granulesOf(gateAt(State, At))[At % PageSize / GranuleSize];
  const unsigned First = At % GranuleSize;
  if (!(Site.Limit & UniformSite) ||
      !Only.admitNarrow(ownerOf(State), Kind, First,
                        First + static_cast<uint8_t>(Site.Limit)))
      [[clang::musttail]]
    return admitMembers(At, Site);
}

[[clang::preserve_most, gnu::noinline]] void admitStretches(Address At,
                                                            abi::Site &Site) {
  FastState &State = *__racewindow_state;
  Granule *All = granulesOf(gateAt(State, At));
  const auto Admits = [&](SiteShape::Stretch Bytes, bool IsWrite) {
    return !Bytes.Size ||
           admitPlainRange(ownerOf(State), All, At + Bytes.Offset, Bytes.Size,
                           IsWrite);
  };
  const uint32_t Packed = loadShared(Site.Shape);
  const auto Shape = std::bit_cast<SiteShape>(Packed);
  if (!Packed || !Admits(Shape.Written, true) || !Admits(Shape.Read, false))
      [[clang::musttail]]
    return admitMembers(At, Site);
}

} // namespace

void checkMembers(Address At, abi::Site &Site) {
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

[[clang::preserve_most]] void handleMiss(Address At, abi::Site &Site) {
  FastState &State = *__racewindow_state;
  const abi::Gate &Gate = gateAt(State, At);
  // The test of the inline code, with a sharer's key: it fails for another
  // page, for a cold site, and for one that leaves the page.
  const uint64_t Word = logWord(At + PageSize, 0) + loadShared(Site.Word);
  const uint64_t Key = loadShared(Gate.ReadKey);
  if (!Key || Word - Key >= Site.Limit) [[unlikely]]
    [[clang::musttail]] return passTwoGates(At, Site);
  if (isSampled(State)) [[unlikely]]
    [[clang::musttail]] return handleMissSlowly(At, Site);
  if ((At % GranuleSize) + static_cast<uint8_t>(loadShared(Site.Limit)) >=
      GranuleSize) [[clang::musttail]]
    return admitStretches(At, Site);
  Granule &Only = granulesOf(Gate)[At % PageSize / GranuleSize];
  const Thread &T = ownerOf(State);
  if (Site.Limit & WritingSite) {
    if (Only.admitPlain(T, true)) [[likely]]
      return;
    [[clang::musttail]] return admitNarrow<AccessKind::Write>(At, Site);
  }
  if (!Only.admitPlain(T, false)) [[clang::musttail]]
    return admitNarrow<AccessKind::Read>(At, Site);
}

} // namespace racewindow
