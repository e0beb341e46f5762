// What every command of `racewindow` shares. A command is one row of
// Commands.def and a function that declares its options as locals:
//
//     llvm::Expected<Outcome> runGreet(const Invocation &Call) {
//       cl::opt<unsigned> Times("times", cl::desc("..."), cl::cat(options()));
//       if (llvm::Error Bad = Call.parseOptions())
//         return Bad;
//       ...
//     }
#ifndef RACEWINDOW_TOOLS_COMMAND_H
#define RACEWINDOW_TOOLS_COMMAND_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace racewindow::tool {

/// The exit status of a command that ran. One that returns an error has it
/// printed, and exits with ErrorExitCode.
enum class Outcome : uint8_t { Clean = 0, Finding = 66 };

/// The category whose options --help lists.
llvm::cl::OptionCategory &options();

/// An error with this message, which names the cause.
llvm::Error failure(const llvm::Twine &Message);

void printVersion(llvm::raw_ostream &Out);

/// The folder that holds this tree's bin, lib and include.
std::string installPrefix();

/// Replaces a regular file in one step. Writes through a link, into a device or
/// pipe, or for `-` to standard output.
llvm::Error writeFile(llvm::StringRef Path,
                      llvm::function_ref<void(llvm::raw_ostream &)> Write);

struct Invocation {
  llvm::StringRef Name;
  llvm::StringRef Summary;

  /// What follows the command's name.
  llvm::ArrayRef<const char *> Arguments;

  /// Fills in the options that are alive. Handles --help and --version, which
  /// end the process.
  llvm::Error parseOptions() const;

  /// The same for the arguments before the first `--`. Returns those after it,
  /// of which there is at least one.
  llvm::Expected<llvm::ArrayRef<const char *>> parseOptionsAndProgram() const;
};

#define RW_COMMAND(Name, Function, Summary)                                    \
  llvm::Expected<Outcome> Function(const Invocation &Call);
#include "Commands.def"

} // namespace racewindow::tool

#endif
