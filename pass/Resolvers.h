// Keeps checks out of ifunc resolvers, which the loader calls before threads
// have their local storage.
#ifndef RACEWINDOW_PASS_RESOLVERS_H
#define RACEWINDOW_PASS_RESOLVERS_H

#include "llvm/IR/Module.h"

namespace racewindow {

/// Gives resolvers uninstrumented copies of what they call in this module.
void exemptResolvers(llvm::Module &M);

} // namespace racewindow

#endif
