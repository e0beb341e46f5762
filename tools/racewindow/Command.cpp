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

Error writeFile(StringRef Path, function_ref<void(raw_ostream &)> Write) {
  const sys::fs::file_type Type =
      sys::fs::get_file_type(Path, /*Follow=*/false);
  if (Path == "-" || Type == sys::fs::file_type::regular_file ||
      Type == sys::fs::file_type::status_error)
    return writeToOutput(Path, [&](raw_ostream &Out) {
      Write(Out);
      return Error::success();
    });

  std::error_code Code;
  raw_fd_ostream Out(Path, Code);
  if (!Code) {
    Write(Out);
    Out.close();
    Code = Out.error();
    Out.clear_error();
  }
  return Code ? createFileError(Path, Code) : Error::success();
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

// LLVM's parser must not see the program's arguments: it would expand @file.
Expected<ArrayRef<const char *>> Invocation::parseOptionsAndProgram() const {
  const ArrayRef<const char *> Own =
      Arguments.take_until([](StringRef Word) { return Word == "--"; });
  Error Bad = Invocation{Name, Summary, Own}.parseOptions();
  if (Own.size() + 1 >= Arguments.size()) {
    consumeError(std::move(Bad));
    return failure("no program given; name it after '--'");
  }
  if (Bad)
    return Bad;
  return Arguments.drop_front(Own.size() + 1);
}

Expected<Outcome> runVersion(const Invocation &Call) {
  if (Error Bad = Call.parseOptions())
    return Bad;
  printVersion(outs());
  return Outcome::Clean;
}

} // namespace racewindow::tool
