// The machine code of checks and frames, as Abi.h specifies it. Each sequence
// is written once, and used both inline and in the body of a stub.
#ifndef RACEWINDOW_PASS_EMIT_SEQUENCES_H
#define RACEWINDOW_PASS_EMIT_SEQUENCES_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace racewindow {

/// Hidden symbols, of which every executable or library has one copy.
constexpr llvm::StringLiteral StateOffsetName = "__racewindow_state_offset";

/// It has the ABI's version in it, so that objects of two versions in one link
/// each keep their check of it.
std::string attachModuleName();

using Bindings = llvm::SmallVector<std::pair<llvm::StringRef, std::string>, 16>;

/// Replaces each <name> by the given text, or else by the sequence or constant
/// of that name, and so on within what replaces it.
std::string expand(llvm::StringRef Code, const Bindings &Given);

/// Selects the read or the write half of a gate.
Bindings gateBindings(bool IsWrite);

struct Stub {
  std::string Name;
  std::string Body;
};

/// The functions that the sequences call.
std::vector<Stub> stubs();

} // namespace racewindow

#endif
