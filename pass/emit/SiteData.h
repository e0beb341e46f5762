// Encodes a site as the runtime reads it.
#ifndef RACEWINDOW_PASS_EMIT_SITEDATA_H
#define RACEWINDOW_PASS_EMIT_SITEDATA_H

#include "abi/Abi.h"
#include "choose/Plan.h"

namespace racewindow {

abi::Site headerOf(const Site &Checked);

/// Leaves PcOffset zero.
abi::SiteMember encodeMember(const Site &Checked, const Access &Member);

abi::AtomicSite encodeAtomic(abi::AtomicInfo Info, bool IsWrite);

/// A variable for sites that calls refer to. It goes wherever \p F does.
llvm::GlobalVariable *createSiteData(llvm::Function &F,
                                     llvm::ArrayRef<uint8_t> Bytes);

template <typename T>
llvm::GlobalVariable *createSites(llvm::Function &F, llvm::ArrayRef<T> Sites) {
  return createSiteData(F, {reinterpret_cast<const uint8_t *>(Sites.data()),
                            Sites.size() * sizeof(T)});
}

} // namespace racewindow

#endif
