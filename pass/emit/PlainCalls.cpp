#include "emit/PlainCalls.h"

#include "emit/SiteData.h"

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

static Value *callStub(IRBuilder<> &Builder, StringRef Name, Type *Result,
                       ArrayRef<Value *> Arguments) {
  SmallVector<Type *, 2> Parameters;
  for (Value *Argument : Arguments)
    Parameters.push_back(Argument->getType());
  CallInst *Call = Builder.CreateCall(
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          Name, FunctionType::get(Result, Parameters, false)),
      Arguments);
  Call->setDoesNotThrow();
  return Call;
}

void emitPlainCalls(Function &F, ArrayRef<Probe> Probes) {
  GlobalVariable *Sites = createLoneSites(F, Probes);
  IRBuilder<> Builder(Probes.front().At);
  Builder.SetCurrentDebugLocation({});
  Value *Caller = Builder.CreateIntrinsic(Intrinsic::returnaddress, {},
                                          Builder.getInt32(0));
  Value *Depth = callStub(Builder, "__racewindow_plain_enter",
                          Builder.getInt32Ty(), Caller);

  uint64_t NextSite = 0;
  for (const Probe &Each : Probes.drop_front()) {
    Builder.SetInsertPoint(Each.At);
    if (!Each.Checked) {
      callStub(Builder, "__racewindow_plain_depth", Builder.getVoidTy(),
               Each.What == Probe::Kind::Land
                   ? Builder.CreateAdd(Depth, Builder.getInt32(1))
                   : Depth);
      continue;
    }
    const Access &Only = Each.Checked->Members.front();
    Builder.SetCurrentDebugLocation(Only.Location);
    Value *Data = Builder.CreatePtrAdd(
        Sites, Builder.getInt64(NextSite++ * sizeof(LoneSite)));
    callStub(Builder,
             Only.IsWrite ? "__racewindow_plain_write"
                          : "__racewindow_plain_read",
             Builder.getVoidTy(), {Only.Pointer, Data});
  }
}

} // namespace racewindow
