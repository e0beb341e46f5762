// What differs between the supported versions of LLVM.
#ifndef RACEWINDOW_PASS_COMPAT_H
#define RACEWINDOW_PASS_COMPAT_H

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace racewindow::compat {

/// Whether InstCombine turns a load through a select into a select of two
/// loads even in a sanitized function.
constexpr bool SpeculatesSelectedLoads = LLVM_VERSION_MAJOR < 22;

/// How many alignment operands come before the mask of llvm.masked.load and its
/// kin.
constexpr unsigned MaskedAlignmentOperands = LLVM_VERSION_MAJOR < 22 ? 1 : 0;

inline bool mayBeCaptured(const llvm::Value *Pointer) {
  constexpr unsigned MaxUses = 4096;
#if LLVM_VERSION_MAJOR >= 21
  return llvm::PointerMayBeCaptured(Pointer, /*ReturnCaptures=*/true, MaxUses);
#else
  return llvm::PointerMayBeCaptured(Pointer, /*ReturnCaptures=*/true,
                                    /*StoreCaptures=*/true, MaxUses);
#endif
}

inline llvm::Function *intrinsic(llvm::Module &M, llvm::Intrinsic::ID Id,
                                 llvm::ArrayRef<llvm::Type *> Types) {
#if LLVM_VERSION_MAJOR >= 20
  return llvm::Intrinsic::getOrInsertDeclaration(&M, Id, Types);
#else
  return llvm::Intrinsic::getDeclaration(&M, Id, Types);
#endif
}

inline llvm::SCEVExpander expander(llvm::ScalarEvolution &Evolution) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::SCEVExpander(Evolution, "sweep", /*PreserveLCSSA=*/false);
#else
  return llvm::SCEVExpander(Evolution, Evolution.getDataLayout(), "sweep",
                            /*PreserveLCSSA=*/false);
#endif
}

inline llvm::Triple targetOf(const llvm::Module &M) {
  return llvm::Triple(M.getTargetTriple());
}

} // namespace racewindow::compat

#endif
