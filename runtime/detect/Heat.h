// Which code is hot. Cold code is always checked exactly, so what runs only a
// few times is never lost, however hot the memory that it touches.
#ifndef RACEWINDOW_DETECT_HEAT_H
#define RACEWINDOW_DETECT_HEAT_H

#include "detect/Log.h"
#include "detect/Observers.h"
#include "detect/SiteShape.h"
#include "detect/Tuning.h"

namespace racewindow {

struct SiteAccess {
  Pc Site;
  uint8_t Offset;
  uint8_t Size;
  AccessKind Kind;

  static SiteAccess of(const abi::SiteMember &Member) {
    static_assert(AccessKind(1) == AccessKind::Write &&
                  AccessKind(3) == AccessKind::AtomicWrite);
    return {addressOf(&Member.PcOffset) + Member.PcOffset, Member.Offset,
            Member.Size, AccessKind(Member.IsWrite + (2 * Member.IsAtomic))};
  }
};

/// By tag, the runtime's copy of each hot site, which outlives its module.
[[gnu::visibility(
    "hidden")]] extern std::span<const SiteAccess> HotSites[TagCount];

RW_INLINE bool isHot(const abi::Site &Site) {
  return loadShared(Site.Word) != abi::ColdSiteWord;
}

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
bool countRun(Pc Caller, size_t Size);

/// Gives the site a tag, if one is left.
void turnHot(abi::Site &Site);

/// Pays for exact checks that speed alone would skip, if any budget is left.
bool spendExactBudget(uint64_t Checks = 1);
bool hasExactBudget();

/// Makes all code cold again and fills the budget. Only while the process has
/// one thread.
void coolDown();

} // namespace racewindow

#endif
