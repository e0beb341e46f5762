// The machine code of checks and frames, as Abi.h specifies it. Each sequence
// is written once, and used both inline and as the body of a stub.
#ifndef RACEWINDOW_PASS_EMIT_ASSEMBLY_H
#define RACEWINDOW_PASS_EMIT_ASSEMBLY_H

#include "choose/Plan.h"

#include "llvm/IR/IRBuilder.h"

namespace racewindow {

/// The hidden symbols that every executable or library has one copy of.
constexpr llvm::StringLiteral StateOffsetName = "__racewindow_state_offset";
constexpr llvm::StringLiteral AttachModuleName = "__racewindow_attach_module";

/// What inline code keeps in registers between calls.
struct Registers {
  llvm::Value *State = nullptr;
  llvm::Value *Position = nullptr;
  llvm::Value *Time = nullptr;
};

/// How to emit one sequence: inline if there are registers, else as a call.
struct Form {
  Registers *Live = nullptr; ///< Its Position is updated.
  bool StoresPosition = true;
};

void emitCheck(llvm::IRBuilder<> &Builder, const Site &Checked, Form How);

/// Must precede the first use of the state in a function. Calls to the enter
/// stub do it themselves.
void emitAttachTest(llvm::IRBuilder<> &Builder);

/// Returns the depth before the call.
llvm::Value *emitEnter(llvm::IRBuilder<> &Builder, Form How);

void emitSetDepth(llvm::IRBuilder<> &Builder, llvm::Value *Depth, Form How);

struct Stub {
  std::string Name;
  std::string Body;
};

/// The functions that the emitted code calls.
std::vector<Stub> stubs();

} // namespace racewindow

#endif
