#include "emit/PlainCalls.h"

#include "emit/SiteData.h"
#include "emit/Steps.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace racewindow {

namespace {

/// The stub fills in the member's PcOffset from its own return address.
struct LoneSite {
  abi::Site Header;
  abi::SiteMember Member;
};

} // namespace

static GlobalVariable *createLoneSites(Function &F, ArrayRef<Probe> Probes) {
  std::vector<LoneSite> Sites;
  for (const Probe &Each : Probes)
    if (const Site *Checked = Each.Checked)
      Sites.push_back(
          {headerOf(*Checked), encodeMember(*Checked, Checked->Members[0])});
  return Sites.empty() ? nullptr : createSites<LoneSite>(F, Sites);
}

/// Returns the log's new index. \p Index is the old one, or null if it has to
/// be loaded.
static Value *callStub(IRBuilder<> &Builder, StringRef Name,
                       SmallVector<Value *, 3> Arguments, Value *Index) {
  if (Index)
    Arguments.push_back(Index);
  auto *Signature = FunctionType::get(
      Builder.getInt64Ty(),
      map_to_vector(Arguments, std::mem_fn(&Value::getType)), false);
  CallInst *Call = Builder.CreateCall(
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          ("__racewindow_plain_" + Name + (Index ? "_again" : "")).str(),
          Signature),
      Arguments);
  Call->setDoesNotThrow();
  return Call;
}

void emitPlainCalls(Function &F, ArrayRef<Probe> Probes) {
  GlobalVariable *Sites = createLoneSites(F, Probes);
  DenseMap<const Site *, uint64_t> Offsets;
  for (const Probe &Each : Probes)
    if (Each.Checked)
      Offsets.try_emplace(Each.Checked, Offsets.size() * sizeof(LoneSite));
  IRBuilder<> Builder(&F.front().front());
  Value *Saved = Builder.CreateAlloca(Builder.getInt32Ty());

  auto Emit = [&](const Probe &Each, Value *Index) {
    Builder.SetInsertPoint(Each.At);
    if (Each.What == Probe::Kind::Enter) {
      Builder.SetCurrentDebugLocation({});
      Value *Caller = Builder.CreateIntrinsic(Intrinsic::returnaddress, {},
                                              Builder.getInt32(0));
      return callStub(Builder, "enter", {Caller, Saved}, nullptr);
    }
    if (!Each.Checked) {
      Value *Depth = Builder.CreateLoad(Builder.getInt32Ty(), Saved);
      if (Each.What == Probe::Kind::Land)
        Depth = Builder.CreateAdd(Depth, Builder.getInt32(1));
      return callStub(Builder, "depth", {Depth}, Index);
    }
    const Access &Only = Each.Checked->Members.front();
    Builder.SetCurrentDebugLocation(Only.Location);
    Value *Data =
        Builder.CreatePtrAdd(Sites, Builder.getInt64(Offsets[Each.Checked]));
    return callStub(Builder, Only.IsWrite ? "write" : "read",
                    {Only.Pointer, Data}, Index);
  };
  StepsByBlock Steps = listSteps(F, Probes);
  for (BasicBlock &Block : F) {
    Value *Index = nullptr;
    for (const Step &Each : Steps[&Block])
      Index = Each.Emitted ? Emit(*Each.Emitted, Index) : nullptr;
  }
}

} // namespace racewindow
