// racewindow-cc and racewindow-c++: run clang with the plugin and the runtime.
#include "CommandLine.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

/// A file that lives as long as clang does, for more arguments than exec takes.
static Expected<std::string>
writeResponseFile(ArrayRef<std::string> Arguments) {
  int File = memfd_create("arguments", 0);
  if (File < 0)
    return errorCodeToError(errnoAsErrorCode());
  raw_fd_ostream Out(File, /*shouldClose=*/false);
  for (const std::string &Argument : Arguments) {
    sys::printArg(Out, Argument, /*Quote=*/true);
    Out << '\n';
  }
  return "@/proc/self/fd/" + std::to_string(File);
}

static void execute(const char *Clang, ArrayRef<std::string> Arguments) {
  std::vector<const char *> Pointers = {Clang};
  for (const std::string &Argument : Arguments)
    Pointers.push_back(Argument.c_str());
  Pointers.push_back(nullptr);
  execv(Clang, const_cast<char **>(Pointers.data()));
}

int main(int Count, char **Values) {
  StringRef Name = sys::path::filename(Values[0]);
  ExitOnError Require((Name + ": error: ").str(), 2);

  SmallVector<const char *> Given(Values + 1, Values + Count);
  BumpPtrAllocator Storage;
  Require(cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
              .expandResponseFiles(Given));

  std::string Self = sys::fs::getMainExecutable(Values[0], nullptr);
  StringRef Prefix = sys::path::parent_path(sys::path::parent_path(Self));
  auto Arguments = Require(racewindow::clangArguments(Given, Prefix));

  const char *Clang =
      Name.contains("++") ? RACEWINDOW_CLANG "++" : RACEWINDOW_CLANG;
  execute(Clang, Arguments);
  if (errno == E2BIG)
    execute(Clang, Require(writeResponseFile(Arguments)));
  Require(createFileError(Clang, errnoAsErrorCode()));
}
