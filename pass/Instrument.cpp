#include "Instrument.h"

#include "Compat.h"
#include "Resolvers.h"
#include "choose/Choose.h"
#include "emit/Atomics.h"
#include "emit/HookCalls.h"
#include "emit/PlainCalls.h"
#include "emit/Policy.h"
#include "emit/Probes.h"
#include "emit/Weaver.h"
#include "start/Attach.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Process.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace racewindow {

constexpr StringLiteral DoneFlag = "racewindow.instrumented";

static bool canInstrument(const Function &F) {
  return !F.isDeclaration() && !F.hasFnAttribute(Attribute::Naked) &&
         !F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation);
}

/// Any function may now be instrumented or intercepted, and so write to the
/// log, whatever was declared or inferred about it.
static void forgetCallEffects(Function &F, const TargetLibraryInfo &Library) {
  AttributeMask Stale;
  for (auto Kind :
       {Attribute::Memory, Attribute::NoSync, Attribute::Speculatable})
    Stale.addAttribute(Kind);
  F.removeFnAttrs(Stale);
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || isa<IntrinsicInst>(Call) || Call->isInlineAsm())
      continue;
    LibFunc Known{};
    if (Call->doesNotAccessMemory() && Library.getLibFunc(*Call, Known))
      continue;
    // The back end would expand memcmp and its kin out of the runtime's sight.
    if (auto *Plain = dyn_cast<CallInst>(Call))
      maybeMarkSanitizerLibraryCallNoBuiltin(Plain, &Library);
    Call->removeFnAttrs(Stale);
    if (Function *Callee = Call->getCalledFunction())
      Callee->removeFnAttrs(Stale);
  }
}

/// Every choice is made before any check is added, since a check lets its
/// pointer escape and looks like synchronization.
static std::vector<Plan> choose(Module &M, ArrayRef<Function *> Functions,
                                bool Optimize,
                                FunctionAnalysisManager &Analyses) {
  bool MayMerge =
      Optimize && sys::Process::GetEnv("RACEWINDOW_ALL_ACCESSES") != "1";
  Privacy Private;
  Synchronization Sync(M);
  std::vector<Plan> Plans;
  for (Function *F : Functions)
    Plans.push_back(chooseChecks(*F, MayMerge && !F->hasOptNone(), Private,
                                 Sync, Analyses));
  return Plans;
}

static void rewrite(ArrayRef<Function *> Functions, ArrayRef<Plan> Plans,
                    bool Optimize, FunctionAnalysisManager &Analyses) {
  std::vector<FunctionProbes> Optimized;
  for (auto [F, Chosen] : zip_equal(Functions, Plans)) {
    emitHookCalls(*F, Chosen);
    forgetCallEffects(*F, Analyses.getResult<TargetLibraryAnalysis>(*F));
    std::vector<Probe> Probes = placeProbes(*F, Chosen);
    if (Probes.empty())
      continue;
    if (Optimize && !F->hasOptNone())
      Optimized.push_back({F, std::move(Probes)});
    else
      emitPlainCalls(*F, Probes);
  }
  chooseInlineProbes(Optimized, Analyses);
  for (auto &[F, Probes] : Optimized)
    weaveProbes(*F, Probes, Analyses);
}

/// Under -fsanitize=thread, ThreadSanitizer's passes run next. With the options
/// that restrainOptimizer sets, this leaves them nothing to do.
static void disarmThreadSanitizer(Module &M) {
  LLVMContext &Context = M.getContext();
  // The module pass adds its constructor only if there is none of this name.
  auto *Constructor = cast<Function>(
      M.getOrInsertFunction("tsan.module_ctor", Type::getVoidTy(Context))
          .getCallee());
  if (Constructor->isDeclaration()) {
    Constructor->setLinkage(GlobalValue::PrivateLinkage);
    ReturnInst::Create(Context, BasicBlock::Create(Context, "", Constructor));
  }
  for (Function &F : M)
    F.removeFnAttr(Attribute::SanitizeThread);
}

PreservedAnalyses InstrumentPass::run(Module &M,
                                      ModuleAnalysisManager &Analyses) const {
  if (M.getModuleFlag(DoneFlag))
    return PreservedAnalyses::all();
  Triple Target = compat::targetOf(M);
  if (Target.getArch() != Triple::x86_64 || !Target.isOSLinux() ||
      Target.isX32()) {
    M.getContext().emitError("RaceWindow supports x86-64 Linux, not '" +
                             Target.str() + "'");
    return PreservedAnalyses::all();
  }
  M.addModuleFlag(Module::Max, DoneFlag, 1);
  auto &FunctionAnalyses =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();

  exemptResolvers(M);
  std::vector<Function *> Functions;
  for (Function &F : M)
    if (canInstrument(F))
      Functions.push_back(&F);

  for (Function *F : Functions) {
    lowerAtomics(*F);
    FunctionAnalyses.invalidate(*F, PreservedAnalyses::none());
  }

  rewrite(Functions, choose(M, Functions, Optimize, FunctionAnalyses), Optimize,
          FunctionAnalyses);
  if (!Functions.empty())
    addAttachment(M);
  disarmThreadSanitizer(M);
  return PreservedAnalyses::none();
}

} // namespace racewindow
