// Turns the user's compiler arguments into those for clang.
#ifndef RACEWINDOW_TOOLS_CC_COMMANDLINE_H
#define RACEWINDOW_TOOLS_CC_COMMANDLINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace racewindow {

/// \p Given has its response files expanded. \p Prefix holds lib and include.
llvm::Expected<std::vector<std::string>>
clangArguments(llvm::ArrayRef<const char *> Given, llvm::StringRef Prefix);

} // namespace racewindow

#endif
