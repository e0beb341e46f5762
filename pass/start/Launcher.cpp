#include "start/Launcher.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <dlfcn.h>

asm(R"(.pushsection .rodata
.balign 4
racewindow_launcher_begin: .incbin ")" RACEWINDOW_LAUNCHER_BITCODE R"("
racewindow_launcher_end:
.popsection)");

using namespace llvm;

namespace racewindow {

[[gnu::visibility("hidden")]] extern const char
    LauncherBegin[] asm("racewindow_launcher_begin");
[[gnu::visibility("hidden")]] extern const char
    LauncherEnd[] asm("racewindow_launcher_end");

constexpr StringLiteral LauncherName = "__racewindow_launch";

static SmallString<256> runtimeBesidePlugin() {
  Dl_info Plugin{};
  dladdr(LauncherBegin, &Plugin);
  SmallString<256> Path;
  if (sys::fs::real_path(Plugin.dli_fname, Path))
    Path = Plugin.dli_fname;
  sys::path::remove_filename(Path);
  sys::path::append(Path, "libracewindow.so");
  return Path;
}

static std::unique_ptr<Module> loadLauncher(const Module &M) {
  LLVMContext &Context = M.getContext();
  StringRef Bitcode(LauncherBegin, LauncherEnd - LauncherBegin);
  auto Launcher = cantFail(parseBitcodeFile({Bitcode, "launcher"}, Context));
  // Its flags and target must not override the program's.
  while (!Launcher->named_metadata_empty())
    Launcher->eraseNamedMetadata(&*Launcher->named_metadata_begin());
  Launcher->setTargetTriple(M.getTargetTriple());
  Launcher->setDataLayout(M.getDataLayout());

  for (Function &F : *Launcher)
    F.addFnAttr(Attribute::NoSanitizeCoverage);
  // Its plain names stay out of the program's symbol table.
  for (GlobalValue &Symbol : Launcher->global_values())
    if (Symbol.hasInternalLinkage())
      Symbol.setLinkage(GlobalValue::PrivateLinkage);

  Constant *Path = ConstantDataArray::getString(Context, runtimeBesidePlugin());
  Launcher->getNamedGlobal("RuntimePath")
      ->replaceAllUsesWith(new GlobalVariable(*Launcher, Path->getType(), true,
                                              GlobalValue::PrivateLinkage, Path,
                                              "racewindow.runtime"));
  return Launcher;
}

void addLauncher(Module &M) {
  const Function *Main = M.getFunction("main");
  if (!Main || Main->isDeclaration() || Linker::linkModules(M, loadLauncher(M)))
    return;
  Function *Launcher = M.getFunction(LauncherName);
  // This code may end up in a shared library, which can have no .preinit_array.
  if (M.getPICLevel() != PICLevel::NotPIC &&
      M.getPIELevel() == PIELevel::Default) {
    appendToGlobalCtors(M, Launcher, /*Priority=*/0);
    return;
  }
  auto *Entry = new GlobalVariable(M, Launcher->getType(), false,
                                   GlobalValue::PrivateLinkage, Launcher,
                                   "racewindow.preinit");
  Entry->setSection(".preinit_array");
  appendToCompilerUsed(M, Entry);
}

Function *declareLauncher(Module &M) {
  if (Function *Defined = M.getFunction(LauncherName))
    return Defined;
  Function *F = Function::Create(
      FunctionType::get(Type::getVoidTy(M.getContext()), false),
      GlobalValue::ExternalWeakLinkage, LauncherName, M);
  F->addFnAttr(Attribute::NonLazyBind);
  return F;
}

} // namespace racewindow
