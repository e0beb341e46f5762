// Puts the passes into clang's pipeline, and names them for opt.
#include "Compat.h"
#include "Instrument.h"
#include "OptimizerGuards.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Coroutines/CoroCleanup.h"
#include "llvm/Transforms/Coroutines/CoroConditionalWrapper.h"
#include "llvm/Transforms/Coroutines/CoroSplit.h"

using namespace llvm;
using namespace racewindow;

/// Before a ThinLTO link, coroutines are still whole. Each part that can be
/// resumed needs a frame of its own.
static CoroConditionalWrapper splitCoroutines(bool Optimize) {
  ModulePassManager Passes;
  Passes.addPass(
      createModuleToPostOrderCGSCCPassAdaptor(CoroSplitPass(Optimize)));
  Passes.addPass(CoroCleanupPass());
  return {std::move(Passes)};
}

static void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      [&Builder](ModulePassManager &Passes, OptimizationLevel) {
        restrainOptimizer(Builder.getPassInstrumentationCallbacks());
        Passes.addPass(MarkFunctionsPass());
      });
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level, auto...) {
        bool Optimize = Level != OptimizationLevel::O0;
        Passes.addPass(splitCoroutines(Optimize));
        Passes.addPass(InstrumentPass(Optimize));
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes, auto) {
        if (Name != "racewindow")
          return false;
        Passes.addPass(MarkFunctionsPass());
        Passes.addPass(splitCoroutines(/*Optimize=*/true));
        Passes.addPass(InstrumentPass(/*Optimize=*/true));
        return true;
      });
}

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "RaceWindow", RACEWINDOW_VERSION,
          registerPasses};
}
