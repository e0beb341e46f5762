// The bytes of a hot site, in the forms that granules take most quickly.
#ifndef RACEWINDOW_DETECT_SITESHAPE_H
#define RACEWINDOW_DETECT_SITESHAPE_H

#include "detect/Log.h"

namespace racewindow {

struct Granule;

inline std::span<const abi::SiteMember> membersOf(const abi::Site &Site) {
  return {reinterpret_cast<const abi::SiteMember *>(&Site + 1),
          Site.MemberCount};
}

/// A hot site's Limit gains low bits, too few to change a comparison with a log
/// word: the offset of its last byte, and these.
struct SiteFlags {
  static constexpr uint64_t Writes = 0x100;

  /// It writes all its bytes, or reads all.
  static constexpr uint64_t IsUniform = 0x200;

  /// When last sampled it lay in one granule that admitPlain could take.
  /// These affect only speed.
  static constexpr uint64_t ReadsSimply = 0x400;
  static constexpr uint64_t WritesSimply = 0x800;

  static constexpr uint64_t All = 0xfff;
  static_assert(All <= FirstSiteTag);
};

RW_INLINE unsigned lastOffsetOf(const abi::Site &Site) {
  return static_cast<uint8_t>(Site.Limit);
}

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

/// Sets the flags for simple accesses by a sample of a hot site.
void noteSimplicity(abi::Site &Site, Granule *All, Address At);

} // namespace racewindow

#endif
