// Which code is hot. Cold code is always checked exactly, so what runs only a
// few times is never lost, however hot the memory that it touches.
#ifndef RACEWINDOW_DETECT_HEAT_H
#define RACEWINDOW_DETECT_HEAT_H

#include "detect/Log.h"
#include "detect/Observers.h"
#include "detect/Tuning.h"

namespace racewindow {

struct SiteAccess {
  Pc Site;
  uint8_t Offset;
  uint8_t Size;
  AccessKind Kind;

  static SiteAccess of(const abi::SiteMember &Member) {
    return {addressOf(&Member.PcOffset) + Member.PcOffset, Member.Offset,
            Member.Size, Member.IsWrite ? AccessKind::Write : AccessKind::Read};
  }
};

inline std::span<const abi::SiteMember> membersOf(const abi::Site &Site) {
  return {reinterpret_cast<const abi::SiteMember *>(&Site + 1),
          Site.MemberCount};
}

/// By tag, the runtime's copy of each hot site, which outlives its module.
[[gnu::visibility(
    "hidden")]] extern std::span<const SiteAccess> HotSites[TagCount];

/// A hot site's Limit gains low bits, too few to change a comparison with a log
/// word: the offset of its last byte, and one of these if it leaves no granule
/// out and has one kind of access for all of them.
struct SiteShape {
  static constexpr uint32_t Reads = 256;
  static constexpr uint32_t Writes = 512;
  static_assert(2 * Writes <= FirstSiteTag);
};

/// A count of runs that has reached this is hot.
constexpr uint16_t HotRuns = UINT16_MAX;

/// The runs of calls into the runtime, by the low bits of the return address.
[[gnu::visibility("hidden")]] extern uint16_t CallRuns[1U << 16];

RW_INLINE bool isHotCall(Pc Caller) {
  return loadShared(CallRuns[static_cast<uint16_t>(Caller)]) == HotRuns;
}

inline bool mayTurnHot() { return !Tuned.Exact && !IsObserved; }

/// These count one run of cold code, and return whether it has run often. Such
/// code turns hot, unless the run is exact or observed.
bool countRun(abi::Site &Site);
bool countRun(Pc Caller);

/// Pays for one exact check that speed alone would skip, if any budget is left.
bool spendExactBudget();
bool hasExactBudget();

/// Makes all code cold again and fills the budget. Only while the process has
/// one thread.
void coolDown();

} // namespace racewindow

#endif
