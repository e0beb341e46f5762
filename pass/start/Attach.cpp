#include "start/Attach.h"

#include "abi/Abi.h"
#include "emit/Hook.h"
#include "emit/Sequences.h"
#include "start/Launcher.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace racewindow {

/// Assembly names these symbols, so LTO must neither drop nor rename them.
static void shareWithinLink(GlobalObject &Symbol) {
  Module &M = *Symbol.getParent();
  Symbol.setVisibility(GlobalValue::HiddenVisibility);
  Symbol.setComdat(M.getOrInsertComdat(attachModuleName()));
  appendToCompilerUsed(M, &Symbol);
}

/// Returns it with an empty entry block.
static Function *createShared(Module &M, StringRef Name) {
  LLVMContext &Context = M.getContext();
  // A stub that is called from IR is declared already, with its parameters.
  auto *F = cast<Function>(
      M.getOrInsertFunction(Name, Type::getVoidTy(Context)).getCallee());
  F->setLinkage(GlobalValue::LinkOnceODRLinkage);
  BasicBlock::Create(Context, "", F);
  F->setDoesNotThrow();
  F->setUWTableKind(UWTableKind::Async);
  F->addFnAttr(Attribute::NoInline);
  F->addFnAttr(Attribute::NoSanitizeCoverage);
  shareWithinLink(*F);
  return F;
}

static void callAssembly(IRBuilder<> &Builder, StringRef Code) {
  Builder.CreateCall(InlineAsm::get(
      FunctionType::get(Builder.getVoidTy(), false), Code, "", true));
}

static void defineStub(Module &M, const Stub &Code) {
  Function *F = createShared(M, Code.Name);
  F->addFnAttr(Attribute::Naked);
  F->setAlignment(Align(32));
  IRBuilder<> Builder(&F->front());
  callAssembly(Builder, Code.Body);
  Builder.CreateUnreachable();
}

/// Uses bare system calls: the program may have instrumented its own libc
/// names.
static void stopWithoutRuntime(IRBuilder<> &Builder) {
  callAssembly(Builder, R"(leaq 7701f(%rip), %rsi
movl $$7702f-7701f, %edx
movl $$2, %edi
movl $$1, %eax # write
syscall
movl $$231, %eax # exit_group
syscall
7701: .ascii "RaceWindow: this program has instrumented code but not the runtime. "
.ascii "Link it with racewindow-cc, or put libracewindow.so in LD_PRELOAD.\n"
7702:)");
  Builder.CreateUnreachable();
}

/// Instrumented code that runs before the constructor calls this from assembly,
/// with live registers.
static Function *defineAttach(Module &M, GlobalVariable &Offset) {
  Function *F = createShared(M, attachModuleName());
  F->setCallingConv(CallingConv::PreserveAll);
  auto NewBlock = [&] { return BasicBlock::Create(M.getContext(), "", F); };
  BasicBlock *Attach = NewBlock();
  BasicBlock *Missing = NewBlock();
  BasicBlock *Launch = NewBlock();
  BasicBlock *Stop = NewBlock();

  IRBuilder<> Builder(&F->front());
  Builder.CreateCondBr(Builder.CreateIsNull(declareHook(M, Hook::attach)),
                       Missing, Attach);
  Builder.SetInsertPoint(Attach);
  Builder.CreateStore(
      callHook(Builder, Hook::attach, Builder.getInt32(abi::Version)), &Offset);
  Builder.CreateRetVoid();

  Function *Launcher = declareLauncher(M);
  Builder.SetInsertPoint(Missing);
  Builder.CreateCondBr(Builder.CreateIsNull(Launcher), Stop, Launch);
  Builder.SetInsertPoint(Launch);
  Builder.CreateCall(Launcher);
  Builder.CreateBr(Stop);
  Builder.SetInsertPoint(Stop);
  stopWithoutRuntime(Builder);
  return F;
}

void addAttachment(Module &M) {
  Type *Word = Type::getInt64Ty(M.getContext());
  auto &Offset =
      *cast<GlobalVariable>(M.getOrInsertGlobal(StateOffsetName, Word));
  Offset.setLinkage(GlobalValue::LinkOnceODRLinkage);
  Offset.setInitializer(ConstantInt::get(Word, 0));
  shareWithinLink(Offset);

  for (const Stub &Code : stubs())
    defineStub(M, Code);
  // Only assembly names these hooks, and they too must be weak.
  M.appendModuleInlineAsm(".weak __racewindow_miss, __racewindow_wrap");

  addLauncher(M);
  Function *Attach = defineAttach(M, Offset);
  appendToGlobalCtors(M, Attach, /*Priority=*/0, Attach);
}

} // namespace racewindow
