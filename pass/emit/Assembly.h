// Emits each check and frame update as one self-contained assembly statement.
// Every one of them appends exactly one word to the log.
#ifndef RACEWINDOW_PASS_EMIT_ASSEMBLY_H
#define RACEWINDOW_PASS_EMIT_ASSEMBLY_H

#include "choose/Plan.h"

#include "llvm/IR/IRBuilder.h"

namespace racewindow {

/// What inline code keeps in registers between calls. The functions that take
/// it advance its Position, and store that to the state only if asked to.
struct Registers {
  llvm::Value *State = nullptr;
  llvm::Value *Position = nullptr;
  llvm::Value *Time = nullptr;
};

/// A site's place in a Memo.
struct MemoBit {
  llvm::Value *Word = nullptr;
  unsigned Index = 0;
};

void emitInlineCheck(llvm::IRBuilder<> &Builder, const Site &Checked,
                     Registers &Live, bool StoresPosition);

void emitOutlinedCheck(llvm::IRBuilder<> &Builder, const Site &Checked);

/// Does nothing if the bit is set. Otherwise sets it and calls the stub.
void emitMemoCheck(llvm::IRBuilder<> &Builder, const Site &Checked, MemoBit Bit,
                   Registers *Live);

/// Returns the state, after attaching the module if need be. The first use in a
/// function must come from here or from the enter stub.
llvm::Value *emitFindState(llvm::IRBuilder<> &Builder);

/// Inline if there are registers. Returns the depth before the call.
llvm::Value *emitEnter(llvm::IRBuilder<> &Builder, Registers *Live,
                       bool StoresPosition);

/// Inline if there are registers.
void emitSetDepth(llvm::IRBuilder<> &Builder, llvm::Value *Depth,
                  Registers *Live, bool StoresPosition);

} // namespace racewindow

#endif
