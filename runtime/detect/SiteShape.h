// The bytes of a hot site, in the forms that granules take most quickly.
#ifndef RACEWINDOW_DETECT_SITESHAPE_H
#define RACEWINDOW_DETECT_SITESHAPE_H

#include "detect/Log.h"

namespace racewindow {

inline std::span<const abi::SiteMember> membersOf(const abi::Site &Site) {
  return {reinterpret_cast<const abi::SiteMember *>(&Site + 1),
          Site.MemberCount};
}

/// A hot site's Limit gains low bits, too few to change a comparison with a log
/// word: the offset of its last byte, and these.
constexpr uint64_t WritingSite = 256;
constexpr uint64_t UniformSite =
    512; ///< It writes all its bytes, or reads all.
static_assert(2 * UniformSite <= FirstSiteTag);

/// Kept in a site's Shape. Wherever the site lies, it writes to each granule of
/// the one stretch and reads from each of the other, and touches no more. Both
/// are empty if that cannot be said.
struct SiteShape {
  struct Stretch {
    uint8_t Offset;
    uint8_t Size;
  };

  Stretch Written;
  Stretch Read;
};

/// Fills in both, before the site gets its tag.
void noteShape(abi::Site &Site);

} // namespace racewindow

#endif
