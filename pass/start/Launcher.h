// Embeds LaunchProgram.c, which lets a program linked without the runtime run.
#ifndef RACEWINDOW_PASS_START_LAUNCHER_H
#define RACEWINDOW_PASS_START_LAUNCHER_H

#include "llvm/IR/Module.h"

namespace racewindow {

/// If \p M defines main, defines the launcher and has it run at start-up.
void addLauncher(llvm::Module &M);

/// A weak declaration, unless \p M has the definition.
llvm::Function *declareLauncher(llvm::Module &M);

} // namespace racewindow

#endif
