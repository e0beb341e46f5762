// Hands the command line to the command that it names.
#include "Command.h"
#include "support/Fatal.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace racewindow::tool;

namespace {

struct Command {
  StringLiteral Name;
  Expected<Outcome> (*Run)(const Invocation &);
  StringLiteral Summary;
};

constexpr Command Commands[] = {
#define RW_COMMAND(Name, Function, Summary) {Name, Function, Summary},
#include "Commands.def"
};

void printUsage(raw_ostream &Out) {
  Out << "Usage: racewindow COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command &Each : Commands)
    Out << "  " << left_justify(Each.Name, 10) << Each.Summary << '\n';
  Out << "\n'racewindow COMMAND --help' lists a command's options.\n"
         "The exit status is 0 for no finding, 66 for a finding, and 2 for "
         "bad usage or input.\n";
}

Expected<Outcome> dispatch(ArrayRef<const char *> Words) {
  if (Words.empty()) {
    printUsage(errs());
    return failure("no command given");
  }
  StringRef Name = Words.front();
  if (is_contained({"--help", "-h", "help"}, Name)) {
    printUsage(outs());
    return Outcome::Clean;
  }
  if (Name == "--version")
    Name = "version";

  const Command *Found =
      find_if(Commands, [&](const Command &Each) { return Each.Name == Name; });
  if (Found == std::end(Commands))
    return failure("unknown command '" + Name + "'; see 'racewindow --help'");

  return Found->Run({Found->Name, Found->Summary, Words.drop_front()});
}

/// Left alone, LLVM would turn a failed write into a crash at exit.
Error flushOutput() {
  outs().flush();
  const std::error_code Code = outs().error();
  outs().clear_error();
  return Code ? createFileError("standard output", Code) : Error::success();
}

} // namespace

int main(int Count, const char **Words) {
  // A file that took the number of a closed stream would be mistaken for it.
  if (sys::Process::FixupStandardFileDescriptors())
    return racewindow::ErrorExitCode;
  Expected<Outcome> Result = dispatch(ArrayRef(Words, Count).drop_front());
  if (Error Bad = joinErrors(Result.takeError(), flushOutput())) {
    errs() << "racewindow: error: " << toString(std::move(Bad)) << '\n';
    return racewindow::ErrorExitCode;
  }
  return static_cast<int>(*Result);
}
