// racewindow doctor: checks each link of the chain by using it.
#include "Command.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

constexpr StringLiteral RacyProgram = R"(#include <pthread.h>
int Shared, Done;
static void *writer(void *Unused) {
  Shared = 1;
  __atomic_store_n(&Done, 1, __ATOMIC_RELAXED);
  return Unused;
}
int main(void) {
  pthread_t Thread;
  if (pthread_create(&Thread, 0, writer, 0))
    return 1;
  while (!__atomic_load_n(&Done, __ATOMIC_RELAXED)) {}
  Shared = 2;
  return pthread_join(Thread, 0);
}
)";
constexpr StringLiteral WriterLine = "race.c:4";

struct Check {
  StringRef Name;
  std::vector<std::string> Command;
  Outcome Ending;
  /// Text that the command must print.
  std::string Wanted;
  std::string Advice;
};

/// Each check relies on those before it.
std::vector<Check> listChecks(const std::string &Folder) {
  const std::string Prefix = installPrefix();
  const std::string Major = std::to_string(LLVM_VERSION_MAJOR);
  const std::string Wrapper = Prefix + "/bin/racewindow-cc";
  const std::string Program = Folder + "/race";
  const std::string Rebuild = "was built for LLVM " LLVM_VERSION_STRING
                              "; reinstall or rebuild RaceWindow";
  return {
      {"clang",
       {Wrapper, "--version"},
       Outcome::Clean,
       "version " + Major + ".",
       "install clang-" + Major},
      {"plugin",
       {Wrapper, "-g", "-c", Program + ".c", "-o", Program + ".o"},
       Outcome::Clean,
       "",
       Prefix + "/lib/RaceWindow.so " + Rebuild},
      {"linker",
       {Wrapper, "-pthread", Program + ".o", "-o", Program},
       Outcome::Clean,
       "",
       "check " + Prefix +
           "/lib/libracewindow.so, and install binutils and libc6-dev"},
      {"runtime",
       {Program},
       Outcome::Finding,
       "data race",
       "a program with a race should report it and exit with 66; check "
       "RACEWINDOW_OPTIONS, TSAN_OPTIONS and LD_PRELOAD"},
      {"symbolizer",
       {Program},
       Outcome::Finding,
       WriterLine.str(),
       "reports have no source lines; install llvm-" + Major +
           ", and check the symbolize and external_symbolizer_path options"},
  };
}

Error perform(const Check &Step, const std::string &Log) {
  constexpr unsigned SecondsToWait = 120;
  const SmallVector<StringRef> Words(Step.Command.begin(), Step.Command.end());
  std::string Output;
  const int Status =
      sys::ExecuteAndWait(Words.front(), Words, std::nullopt, {"", Log, Log},
                          SecondsToWait, 0, &Output);
  if (const auto Printed = MemoryBuffer::getFile(Log))
    Output += (*Printed)->getBuffer();
  if (Status == static_cast<int>(Step.Ending) &&
      StringRef(Output).contains(Step.Wanted))
    return Error::success();
  outs() << "$ " << join(Words, " ") << '\n'
         << StringRef(Output).rtrim() << "\n(exit status " << Status << ")\n";
  return failure(Step.Name + ": " + Step.Advice);
}

Error performAll(const std::string &Folder) {
  if (Error Bad = writeFile(Folder + "/race.c",
                            [](raw_ostream &Out) { Out << RacyProgram; }))
    return Bad;
  for (const Check &Step : listChecks(Folder)) {
    if (Error Bad = perform(Step, Folder + "/" + Step.Name.str() + ".log"))
      return Bad;
    outs() << left_justify(Step.Name, 12) << "ok\n";
  }
  return Error::success();
}

} // namespace

Expected<Outcome> runDoctor(const Invocation &Call) {
  if (Error Bad = Call.parseOptions())
    return Bad;
  printVersion(outs());
  SmallString<128> Folder;
  if (const std::error_code Code =
          sys::fs::createUniqueDirectory("racewindow-doctor", Folder))
    return createFileError("a temporary folder", Code);
  Error Result = performAll(Folder.str().str());
  if (Error Bad =
          joinErrors(std::move(Result),
                     errorCodeToError(sys::fs::remove_directories(Folder))))
    return Bad;
  outs() << "Compile with " << installPrefix()
         << "/bin/racewindow-cc, or with clang-" << LLVM_VERSION_MAJOR
         << " -fpass-plugin=" << installPrefix() << "/lib/RaceWindow.so\n";
  return Outcome::Clean;
}

} // namespace racewindow::tool
