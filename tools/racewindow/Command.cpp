#include "Command.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace racewindow::tool {

cl::OptionCategory &options() {
  static cl::OptionCategory Category("Options");
  return Category;
}

Error failure(const Twine &Message) {
  return createStringError(inconvertibleErrorCode(), Message);
}

void printVersion(raw_ostream &Out) {
  Out << "RaceWindow " RACEWINDOW_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
}

std::string installPrefix() {
  const std::string Self = sys::fs::getMainExecutable("racewindow", nullptr);
  return sys::path::parent_path(sys::path::parent_path(Self)).str();
}

Error Invocation::parseOptions() const {
  const std::string Title = ("racewindow " + Name).str();
  SmallVector<const char *> Words{Title.c_str()};
  append_range(Words, Arguments);

  cl::HideUnrelatedOptions(options());
  cl::SetVersionPrinter(printVersion);
  if (cl::ParseCommandLineOptions(static_cast<int>(Words.size()), Words.data(),
                                  Summary, &errs()))
    return Error::success();
  return failure("bad usage; see '" + Title + " --help'");
}

Expected<Outcome> runVersion(const Invocation &Call) {
  if (Error Bad = Call.parseOptions())
    return Bad;
  printVersion(outs());
  return Outcome::Clean;
}

} // namespace racewindow::tool
