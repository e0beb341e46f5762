// Declares and calls the runtime's hooks, with the types that Hooks.def gives.
#ifndef RACEWINDOW_PASS_EMIT_HOOK_H
#define RACEWINDOW_PASS_EMIT_HOOK_H

#include "llvm/IR/IRBuilder.h"

namespace racewindow {

enum class Hook : uint8_t {
// NOLINTNEXTLINE(readability-identifier-naming): the names are the symbols'.
#define RW_HOOK(Result, Name, Parameters) Name,
#include "abi/Hooks.def"
};

/// The declaration is weak, so that a program links without the runtime.
llvm::Function *declareHook(llvm::Module &M, Hook Which);

/// Integer arguments are zero-extended to fit.
llvm::CallInst *callHook(llvm::IRBuilder<> &Builder, Hook Which,
                         llvm::ArrayRef<llvm::Value *> Arguments);

} // namespace racewindow

#endif
