// Encodes a site as the runtime reads it.
#ifndef RACEWINDOW_PASS_EMIT_SITEDATA_H
#define RACEWINDOW_PASS_EMIT_SITEDATA_H

#include "abi/Abi.h"
#include "choose/Plan.h"

namespace racewindow {

inline abi::Site headerOf(const Site &Checked) {
  return {.Word = abi::ColdSiteWord,
          .Limit = abi::siteLimit(Checked.End - Checked.Begin),
          .Heat = 0,
          .MemberCount = static_cast<uint8_t>(Checked.Members.size()),
          .IsMerged =
              Checked.Members.size() > 1 || Checked.Members[0].IsMerged};
}

/// Leaves PcOffset zero.
inline abi::SiteMember encodeMember(const Site &Checked, const Access &Member) {
  return {.PcOffset = 0,
          .Offset = static_cast<uint8_t>(Member.Offset - Checked.Begin),
          .Size = static_cast<uint8_t>(Member.Size),
          .IsWrite = Member.IsWrite,
          .Unused = 0};
}

} // namespace racewindow

#endif
