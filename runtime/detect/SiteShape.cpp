#include "detect/SiteShape.h"

#include "detect/Granule.h"

#include <bitset>

namespace racewindow {
namespace {

using Bytes = std::bitset<abi::MaxSiteSpan>;

/// From the first of \p Needed to the last, unless a whole granule could fit
/// into a gap that \p Touched leaves there.
std::optional<SiteShape::Stretch> stretchOver(const Bytes &Needed,
                                              const Bytes &Touched) {
  SiteShape::Stretch Found = {};
  unsigned Gap = 0;
  bool IsBroken = false;
  for (unsigned At = 0; At < Needed.size(); ++At) {
    Gap = Touched[At] ? 0 : Gap + 1;
    IsBroken |= Found.Size && Gap >= GranuleSize;
    if (!Needed[At])
      continue;
    if (IsBroken)
      return std::nullopt;
    if (!Found.Size)
      Found.Offset = At;
    Found.Size = At + 1 - Found.Offset;
  }
  return Found;
}

} // namespace

void noteShape(abi::Site &Site) {
  Bytes Touched;
  Bytes Written;
  unsigned Span = 0;
  for (const abi::SiteMember &Each : membersOf(Site)) {
    Span = std::max<unsigned>(Span, Each.Offset + Each.Size);
    for (unsigned At = Each.Offset; At < Each.Offset + Each.Size; ++At) {
      Touched[At] = true;
      Written[At] = Written[At] || Each.IsWrite;
    }
  }
  const auto Writes = stretchOver(Written, Written);
  const auto Reads = stretchOver(Touched & ~Written, Touched);
  if (Writes && Reads)
    storeShared(Site.Shape,
                std::bit_cast<uint32_t>(SiteShape{*Writes, *Reads}));
  const bool IsUniform =
      Touched.count() == Span && (Written.none() || Written == Touched);
  storeShared(Site.Limit, Site.Limit | (Span - 1) |
                              (Written.any() ? SiteFlags::Writes : 0) |
                              (IsUniform ? SiteFlags::IsUniform : 0));
}

void noteSimplicity(abi::Site &Site, Granule *All, Address At) {
  const uint64_t Old = loadShared(Site.Limit);
  const bool Writes = Old & SiteFlags::Writes;
  const Granule &First = granuleAt(All, At);
  uint64_t New = Old & ~(SiteFlags::ReadsSimply | SiteFlags::WritesSimply);
  if ((At % GranuleSize) + lastOffsetOf(Site) < GranuleSize &&
      !First.isSplit() &&
      (Writes ||
       !(First.Written.loadShared().marks() | First.Used.loadShared().marks())))
    New |= Writes ? SiteFlags::WritesSimply : SiteFlags::ReadsSimply;
  if (New != Old)
    storeShared(Site.Limit, New);
}

} // namespace racewindow
