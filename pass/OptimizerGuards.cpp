#include "OptimizerGuards.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace racewindow {

/// The wrappers put an attribute on every function, because an ignore list may
/// leave none with sanitize_thread.
static bool showsFrontEndChoice(const Function &F) {
  return F.hasFnAttribute(Attribute::SanitizeThread) ||
         F.hasFnAttribute("racewindow-front-end");
}

/// This is how racewindow.h learns that the plugin is there.
static void answerYes(Function &Question) {
  for (BasicBlock &Block : Question)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
      if (Question.getReturnType()->isIntegerTy())
        Return->setOperand(0, ConstantInt::get(Question.getReturnType(), 1));
}

/// A frame adds some 35 instructions to a call. That matters most for the many
/// small functions of templates and classes, and C gains nothing but size.
static void encourageInlining(Function &F) {
  if (F.hasLinkOnceODRLinkage() && !F.hasOptSize() && !F.hasOptNone())
    F.addFnAttr(Attribute::InlineHint);
}

PreservedAnalyses MarkFunctionsPass::run(Module &M, ModuleAnalysisManager &) {
  for (Function &F : M) {
    encourageInlining(F);
    if (F.getName().contains("__racewindow_is_instrumented"))
      answerYes(F);
  }
  if (any_of(M, showsFrontEndChoice))
    return PreservedAnalyses::none();
  for (Function &F : M)
    if (!F.isDeclaration() &&
        !F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation))
      F.addFnAttr(Attribute::SanitizeThread);
  return PreservedAnalyses::none();
}

static void setLLVMOption(StringRef Name, StringRef Value) {
  cl::Option *Option = cl::getRegisteredOptions().lookup(Name);
  if (Option && Option->getNumOccurrences() == 0)
    Option->addOccurrence(0, Name, Value);
}

void restrainOptimizer(PassInstrumentationCallbacks *Callbacks) {
  // Loads a variable before a loop that may never touch it.
  setLLVMOption("disable-licm-promotion", "true");
  // Loads the gaps between the elements of a strided loop.
  setLLVMOption("enable-interleaved-mem-accesses", "false");
  // Otherwise an access that stands for two has no line at all.
  setLLVMOption("pick-merged-source-locations", "true");
  // ThreadSanitizer's pass does these even without sanitize_thread.
  setLLVMOption("tsan-instrument-func-entry-exit", "false");
  setLLVMOption("tsan-instrument-atomics", "false");
  // See encourageInlining.
  setLLVMOption("inlinehint-threshold", "425");
  // Moves a callee's conditional load into its callers.
  if (Callbacks)
    Callbacks->registerShouldRunOptionalPassCallback(
        [](StringRef Pass, const Any &) {
          return Pass != "ArgumentPromotionPass";
        });
}

} // namespace racewindow
