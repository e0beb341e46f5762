#include "explore/Target.h"

#include "Command.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace racewindow::tool {

Expected<Target> Target::find(ArrayRef<const char *> Program) {
  const StringRef Name = Program.front();
  ErrorOr<std::string> Path = Name.empty()
                                  ? std::errc::no_such_file_or_directory
                                  : sys::findProgramByName(Name);
  if (!Path)
    return failure("cannot find '" + Name + "' on PATH" +
                   (sys::fs::exists(Name) ? "; write './" + Name.str() + "'"
                                          : std::string()));
  auto File = MemoryBuffer::getFile(*Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return failure("cannot read '" + *Path + "': " + File.getError().message());
  if (!sys::fs::can_execute(*Path))
    return failure("'" + *Path + "' is not executable");

  const StringRef Bytes = (*File)->getBuffer();
  Target Found;
  Found.Words.assign(Program.begin(), Program.end());
  Found.Words.front() = *Path;
  Found.Fingerprint = xxh3_64bits(arrayRefFromStringRef(Bytes));
  Found.UsesGoogleTest = Bytes.contains("GTEST_SHARD_STATUS_FILE") ||
                         Bytes.contains("MakeAndRegisterTestInfo");
  return Found;
}

std::vector<std::string> Target::commandLine() const {
  std::vector<std::string> All = Words;
  if (!Test.empty())
    All.push_back("--gtest_filter=" + Test);
  return All;
}

// A suite stands at the margin and ends in a dot, its tests are indented, and
// either may be followed by a comment.
static std::vector<std::string> parseListing(StringRef Listing,
                                             bool KeepsDisabled) {
  std::vector<std::string> Tests;
  StringRef Suite;
  for (const StringRef Line : split(Listing, '\n')) {
    const StringRef Name = Line.split('#').first.trim();
    if (Name.empty() || Name.contains(' '))
      continue;
    if (!Line.starts_with(" ")) {
      Suite = Name.ends_with(".") ? Name : "";
      continue;
    }
    const bool IsDisabled = Name.starts_with("DISABLED_") ||
                            Suite.starts_with("DISABLED_") ||
                            Suite.contains("/DISABLED_");
    if (!Suite.empty() && (KeepsDisabled || !IsDisabled))
      Tests.push_back((Suite + Name).str());
  }
  return Tests;
}

Expected<std::vector<std::string>> Target::listTests() const {
  constexpr unsigned SecondsToList = 30;
  SmallString<128> Listing;
  if (std::error_code Bad =
          sys::fs::createTemporaryFile("racewindow-tests", "txt", Listing))
    return failure("cannot make a temporary file: " + Bad.message());
  const FileRemover Remover(Listing);

  SmallVector<StringRef> Arguments(Words.begin(), Words.end());
  Arguments.push_back("--gtest_list_tests");
  const std::optional<StringRef> Redirects[] = {"", Listing.str(), {}};
  const int Status =
      sys::ExecuteAndWait(path(), Arguments, {}, Redirects, SecondsToList);
  auto Text = MemoryBuffer::getFile(Listing);
  if (Status != 0 || !Text)
    return failure("'" + path() +
                   " --gtest_list_tests' failed, or took more than " +
                   Twine(SecondsToList) + " seconds");

  std::vector<std::string> Tests =
      parseListing((*Text)->getBuffer(),
                   is_contained(Words, "--gtest_also_run_disabled_tests"));
  if (Tests.empty())
    return failure("'" + path() + "' has no test that its arguments select");
  return Tests;
}

} // namespace racewindow::tool
