// The code that connects an executable or library to the runtime.
#ifndef RACEWINDOW_PASS_START_ATTACH_H
#define RACEWINDOW_PASS_START_ATTACH_H

#include "llvm/IR/Module.h"

namespace racewindow {

/// Adds the stubs, the function that attaches, and a constructor that calls it.
/// The linker keeps one copy. A module with `main` also gets the launcher.
void addAttachment(llvm::Module &M);

} // namespace racewindow

#endif
