#include "emit/Hook.h"

#include "llvm/IR/Module.h"

#include <type_traits>

using namespace llvm;

namespace racewindow {

template <typename T> static Type *typeOf(LLVMContext &Context) {
  if constexpr (std::is_void_v<T>)
    return Type::getVoidTy(Context);
  else if constexpr (std::is_pointer_v<T>)
    return PointerType::getUnqual(Context);
  else
    return Type::getIntNTy(Context, 8 * sizeof(T));
}

namespace {

template <typename Signature> struct Prototype;
template <typename Result, typename... Parameters>
struct Prototype<Result(Parameters...)> {
  static FunctionType *get(LLVMContext &Context) {
    return FunctionType::get(typeOf<Result>(Context),
                             {typeOf<Parameters>(Context)...}, false);
  }
};

struct HookSymbol {
  StringLiteral Name;
  FunctionType *(*GetType)(LLVMContext &);
};

constexpr HookSymbol HookSymbols[] = {
#define RW_HOOK(Result, Name, Parameters)                                      \
  {"__racewindow_" #Name, Prototype<Result Parameters>::get},
#include "abi/Hooks.def"
};

} // namespace

Function *declareHook(Module &M, Hook Which) {
  const HookSymbol &Symbol = HookSymbols[static_cast<size_t>(Which)];
  if (Function *Declared = M.getFunction(Symbol.Name))
    return Declared;
  Function *F =
      Function::Create(Symbol.GetType(M.getContext()),
                       GlobalValue::ExternalWeakLinkage, Symbol.Name, M);
  F->setDoesNotThrow();
  // Only a reference through the GOT stays open in a fixed-address executable.
  F->addFnAttr(Attribute::NonLazyBind);
  // The return address names the source line, so each call needs its own.
  F->addFnAttr(Attribute::NoMerge);
  return F;
}

CallInst *callHook(IRBuilder<> &Builder, Hook Which,
                   ArrayRef<Value *> Arguments) {
  Function *F = declareHook(*Builder.GetInsertBlock()->getModule(), Which);
  SmallVector<Value *, 4> Fitted;
  for (auto [Argument, Parameter] : zip_equal(Arguments, F->args()))
    Fitted.push_back(Builder.CreateZExt(Argument, Parameter.getType()));
  return Builder.CreateCall(F, Fitted);
}

} // namespace racewindow
