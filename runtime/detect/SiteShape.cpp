#include "detect/SiteShape.h"

#include "detect/Granule.h"

namespace racewindow {

/// From the first of \p Needed to the last, unless a whole granule could fit
/// into a gap that \p Touched leaves there.
static std::optional<SiteShape::Stretch> stretchOver(Mask Needed,
                                                     Mask Touched) {
  if (!Needed)
    return SiteShape::Stretch{};
  const unsigned First = std::countr_zero(Needed);
  const unsigned End = std::bit_width(Needed);
  for (unsigned At = First; At + GranuleSize < End; ++At)
    if (!(Touched & bitRun(At, GranuleSize)))
      return std::nullopt;
  return SiteShape::Stretch{static_cast<uint8_t>(First),
                            static_cast<uint8_t>(End - First)};
}

void noteShape(abi::Site &Site) {
  Mask Touched = 0;
  Mask Written = 0;
  for (const abi::SiteMember &Each : membersOf(Site)) {
    Touched |= bitRun(Each.Offset, Each.Size);
    Written |= Each.IsWrite ? bitRun(Each.Offset, Each.Size) : 0;
  }
  const auto Writes = stretchOver(Written, Written);
  const auto Reads = stretchOver(Touched & ~Written, Touched);
  if (Writes && Reads)
    storeShared(Site.Shape,
                std::bit_cast<uint32_t>(SiteShape{*Writes, *Reads}));
  const bool IsUniform =
      Touched == lowestRun(Touched) && (!Written || Written == Touched);
  storeShared(Site.Limit, Site.Limit | (std::bit_width(Touched) - 1) |
                              (Written ? WritingSite : 0) |
                              (IsUniform ? UniformSite : 0));
}

} // namespace racewindow
