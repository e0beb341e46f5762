// Emits each check and frame update as one self-contained assembly statement.
// Every one of them appends exactly one word to the log.
#ifndef RACEWINDOW_PASS_EMIT_ASSEMBLY_H
#define RACEWINDOW_PASS_EMIT_ASSEMBLY_H

#include "choose/Plan.h"

#include "llvm/IR/IRBuilder.h"

namespace racewindow {

/// What stays in registers between calls. Inline code needs them; a stub loads
/// them if they are null.
struct Registers {
  llvm::Value *State = nullptr;
  llvm::Value *Index = nullptr;
  llvm::Value *Time = nullptr;
  unsigned Pending = 0; ///< Words that Index has yet to be moved past.
};

/// Moves the index past the pending words, which does not end their run.
void settleIndex(llvm::IRBuilder<> &Builder, Registers &Live);

enum class Form : uint8_t {
  Stub,
  Inline,
  InlineInRun, ///< Leaves it to what follows to end the run.
};

void emitCheck(llvm::IRBuilder<> &Builder, const Site &Checked, Registers &Live,
               Form How);

/// Returns the state, after attaching the module if need be. The first use in a
/// function must come from here or from the enter stub.
llvm::Value *emitFindState(llvm::IRBuilder<> &Builder);

/// Returns the depth before the call.
llvm::Value *emitEnter(llvm::IRBuilder<> &Builder, Registers &Live, Form How);

void emitSetDepth(llvm::IRBuilder<> &Builder, llvm::Value *Depth,
                  Registers &Live, Form How);

} // namespace racewindow

#endif
