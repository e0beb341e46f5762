#include "emit/SiteData.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace racewindow {

static abi::Site coldSite(uint64_t Span, size_t MemberCount, bool IsMerged) {
  return {.Word = abi::ColdSiteWord,
          .Limit = abi::siteLimit(Span),
          .Shape = 0,
          .Heat = 0,
          .MemberCount = static_cast<uint8_t>(MemberCount),
          .IsMerged = IsMerged};
}

abi::Site headerOf(const Site &Checked) {
  return coldSite(Checked.End - Checked.Begin, Checked.Members.size(),
                  Checked.Members.size() > 1 || Checked.Members[0].IsMerged);
}

abi::SiteMember encodeMember(const Site &Checked, const Access &Member) {
  return {.PcOffset = 0,
          .Offset = static_cast<uint8_t>(Member.Offset - Checked.Begin),
          .Size = static_cast<uint8_t>(Member.Size),
          .IsWrite = Member.IsWrite,
          .IsAtomic = false};
}

abi::AtomicSite encodeAtomic(abi::AtomicInfo Info, bool IsWrite) {
  return {.Header = coldSite(Info.Size, 1, false),
          .Member = {.PcOffset = 0,
                     .Offset = 0,
                     .Size = Info.Size,
                     .IsWrite = IsWrite,
                     .IsAtomic = true},
          .Info = Info,
          .Unused = 0};
}

GlobalVariable *createSiteData(Function &F, ArrayRef<uint8_t> Bytes) {
  Constant *Data = ConstantDataArray::get(F.getContext(), Bytes);
  auto *Table =
      new GlobalVariable(*F.getParent(), Data->getType(), false,
                         GlobalValue::PrivateLinkage, Data, "racewindow.sites");
  Table->setAlignment(Align(alignof(abi::Site)));
  Table->setComdat(F.getComdat());
  return Table;
}

} // namespace racewindow
