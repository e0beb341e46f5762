#include "CommandLine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;

namespace racewindow {

namespace {

/// What the user's arguments ask for.
struct Request {
  std::vector<std::string> Kept;
  std::vector<std::string> IgnoreLists;
  std::string StaticFlag;
  std::set<StringRef> Sanitizers;
  bool HasLinkInput = false;
  bool StopsBeforeProgram = false;
  bool ChecksAccesses = true;

  bool links() const { return HasLinkInput && !StopsBeforeProgram; }
};

} // namespace

// clang-format off
constexpr StringLiteral TakesNextArgument[] = {
    "-o", "-x", "-I", "-L", "-D", "-U", "-B", "-F", "-T", "-e", "-u", "-z", "-l",
    "-MF", "-MT", "-MQ", "-MJ", "-include", "-include-pch", "-imacros",
    "-isystem", "-iquote", "-idirafter", "-isysroot", "-iprefix", "-iwithprefix",
    "-iwithprefixbefore", "-ivfsoverlay", "-cxx-isystem", "-target", "-arch",
    "-mllvm", "-rpath", "-resource-dir", "-working-directory", "-dumpdir",
    "-serialize-diagnostics", "--serialize-diagnostics", "--sysroot", "--param",
    "--config", "--output", "--language", "-Xclang", "-Xlinker", "-Xassembler",
    "-Xpreprocessor", "-Xanalyzer"};

constexpr StringLiteral StopsBeforeProgram[] = {
    "-c", "-S", "-E", "-M", "-MM", "-r", "-Wl,-r", "-fsyntax-only", "--analyze",
    "--precompile", "--compile", "--preprocess", "--assemble", "-emit-ast"};

constexpr StringLiteral HeaderExtensions[] = {
    ".h", ".H", ".hh", ".hpp", ".hxx", ".h++"};

/// These only say how to link ThreadSanitizer's runtime or what its pass does.
constexpr StringLiteral ForThreadSanitizer[] = {
    "-ltsan", "-static-libtsan", "-fsanitize-thread-atomics",
    "-fsanitize-thread-func-entry-exit", "-fsanitize-thread-memory-access"};

/// Each has a runtime that intercepts the same functions as ours.
constexpr StringLiteral RivalSanitizers[] = {
    "address", "hwaddress", "leak", "memory"};
// clang-format on

/// A header is precompiled and not linked.
static bool isHeader(StringRef File, StringRef Language) {
  return Language == "none"
             ? is_contained(HeaderExtensions, sys::path::extension(File))
             : Language.ends_with("-header");
}

/// Keeps "-fsanitize=a,b" or its negation for every sanitizer but "thread".
static void absorbThreadSanitizer(StringRef Argument, Request &Asked) {
  auto [Flag, List] = Argument.split('=');
  SmallVector<StringRef> Names;
  List.split(Names, ',');
  if (is_contained(Names, "thread") || is_contained(Names, "all"))
    Asked.ChecksAccesses = Flag == "-fsanitize";
  erase(Names, "thread");
  for (StringRef Name : Names) {
    if (Flag == "-fsanitize")
      Asked.Sanitizers.insert(Name);
    else if (Name == "all")
      Asked.Sanitizers.clear();
    else
      Asked.Sanitizers.erase(Name);
  }
  if (!Names.empty())
    Asked.Kept.push_back((Flag + "=" + join(Names, ",")).str());
}

static void noteFlag(StringRef Flag, Request &Asked) {
  if (is_contained(StopsBeforeProgram, Flag))
    Asked.StopsBeforeProgram = true;
  else if (Flag == "-static" || Flag == "--static" || Flag == "-static-pie")
    Asked.StaticFlag = Flag;
  else if (Flag.starts_with("-l") || Flag.starts_with("-Wl,") ||
           Flag == "-Xlinker")
    Asked.HasLinkInput = true;
  else if (Flag.consume_front("-fsanitize-ignorelist=") ||
           Flag.consume_front("-fsanitize-blacklist="))
    Asked.IgnoreLists.push_back(Flag.str());
  else if (Flag == "-fno-sanitize-ignorelist" ||
           Flag == "-fno-sanitize-blacklist")
    Asked.IgnoreLists.clear();
}

static Request readRequest(ArrayRef<const char *> Given) {
  Request Asked;
  StringRef Language = "none";
  for (size_t Index = 0; Index < Given.size(); ++Index) {
    StringRef Argument = Given[Index];
    if (Argument.starts_with("-fsanitize=") ||
        Argument.starts_with("-fno-sanitize=")) {
      absorbThreadSanitizer(Argument, Asked);
      continue;
    }
    if (is_contained(ForThreadSanitizer, Argument))
      continue;
    Asked.Kept.push_back(Argument.str());
    if (Argument == "-" || !Argument.starts_with("-")) {
      Asked.HasLinkInput |= !isHeader(Argument, Language);
      continue;
    }
    noteFlag(Argument, Asked);
    if (is_contained(TakesNextArgument, Argument) && Index + 1 < Given.size())
      Asked.Kept.emplace_back(Given[++Index]);
    if (Argument == "-x" || Argument == "--language")
      Language = Given[Index];
    else if (Argument.consume_front("-x"))
      Language = Argument;
  }
  return Asked;
}

Expected<std::vector<std::string>> clangArguments(ArrayRef<const char *> Given,
                                                  StringRef Prefix) {
  Request Asked = readRequest(Given);
  if (Asked.links() && !Asked.StaticFlag.empty())
    return createStringError(Asked.StaticFlag +
                             " is not supported: RaceWindow intercepts calls "
                             "to the shared C library");

  for (StringRef Rival : RivalSanitizers)
    if (Asked.Sanitizers.contains(Rival))
      return createStringError("-fsanitize=" + Rival +
                               " cannot be combined with RaceWindow");

  std::string Libraries = (Prefix + "/lib").str();
  std::vector<std::string> Arguments = {
      "--start-no-unused-arguments",
      "-fpass-plugin=" + Libraries + "/RaceWindow.so", "-idirafter",
      (Prefix + "/include").str()};
  auto PassOn = [&](const char *Tool, ArrayRef<std::string> Flags) {
    for (const std::string &Flag : Flags)
      Arguments.insert(Arguments.end(), {Tool, Flag});
  };
  // Given to the front end alone, -fsanitize=thread links no runtime.
  if (Asked.ChecksAccesses)
    PassOn("-Xclang", {"-fsanitize=thread"});
  PassOn("-Xclang", {"-default-function-attr", "racewindow-front-end"});
  for (const std::string &File : Asked.IgnoreLists)
    PassOn("-Xclang", {"-fsanitize-ignorelist=" + File});
  // The runtime comes first, so that its interceptors win over every library.
  if (Asked.links())
    PassOn("-Xlinker",
           {"--push-state", "--no-as-needed", Libraries + "/libracewindow.so",
            "--pop-state", "-rpath", Libraries});
  Arguments.emplace_back("--end-no-unused-arguments");
  append_range(Arguments, Asked.Kept);
  return Arguments;
}

} // namespace racewindow
