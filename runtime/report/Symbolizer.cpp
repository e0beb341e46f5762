#include "report/Symbolizer.h"

#include "support/Syscall.h"

#include <unistd.h>

namespace racewindow {
namespace {

constexpr std::string_view Unknown = "??";

std::string_view keepIfKnown(std::string_view Name) {
  return Name == Unknown ? std::string_view() : keepForever(Name);
}

/// Removes ":NUMBER" from the end. The file name may have colons of its own.
uint32_t takeTrailingNumber(std::string_view &Place) {
  const size_t Colon = Place.rfind(':');
  const uint64_t Number = parseNumber(dropFront(Place, Colon + 1)).value_or(0);
  Place = takeFront(Place, Colon);
  return Number;
}

const char *keepIfRunnable(Text &Path) {
  if (rawSyscall(SYS_access, Path.terminated(), X_OK) != 0)
    return nullptr;
  return keepForever(Path.view()).begin();
}

} // namespace

const char *findProgram(std::string_view Name, const char *SearchPath) {
  Text Path;
  if (contains(Name, "/"))
    return keepIfRunnable(Path << Name);
  for (std::string_view Rest = SearchPath ? SearchPath : ""; !Rest.empty();) {
    Path.clear();
    Path << takeUntil(Rest, ":") << '/' << Name;
    if (const char *Found = keepIfRunnable(Path))
      return Found;
  }
  return nullptr;
}

const char *findSymbolizer(const char *SearchPath) {
  for (const char *Name :
       {RW_BUILD_SYMBOLIZER, "llvm-symbolizer-22", "llvm-symbolizer-21",
        "llvm-symbolizer-20", "llvm-symbolizer-19", "llvm-symbolizer"})
    if (const char *Found = findProgram(Name, SearchPath))
      return Found;
  return nullptr;
}

void Symbolizer::use(const char *Program, const char *LibraryPath) {
  Arguments[0] = Program;
  Arguments[1] = "--demangle";
  Arguments[2] = "--inlines";
  if (LibraryPath) {
    Text Entry;
    Entry << "LD_LIBRARY_PATH=" << LibraryPath;
    Environment[0] = keepForever(Entry.view()).begin();
  }
}

bool Symbolizer::ask(std::string_view Command, std::string_view Module,
                     uint64_t Offset, Text &Reply) {
  // The protocol has two kinds of quote and no escapes.
  const std::string_view Quote = contains(Module, "\"") ? "'" : "\"";
  if (contains(Module, Quote) || Module.find_first_of("\r\n") != Module.npos)
    return false;
  Text Request;
  Request << Command << ' ' << Quote << Module << Quote << ' ' << Hex{Offset}
          << '\n';

  // A second try, in case it was killed while idle or needs the library path.
  // That comes last, as it may lead to an instrumented zlib or liblzma.
  static constexpr const char *NoVariables[] = {nullptr};
  for (unsigned Try = 0; Try < 2 && isWorking(); ++Try) {
    Process.start(Arguments, Try ? Environment : NoVariables);
    if (Process.ask(Request.view(), "\n\n", Reply)) {
      Failures = 0;
      return true;
    }
    ++Failures;
  }
  return false;
}

Vector<SourceLocation> Symbolizer::findCode(std::string_view Module,
                                            uint64_t Offset) {
  Vector<SourceLocation> Found;
  Text Reply;
  if (!ask("CODE", Module, Offset, Reply))
    return Found;
  for (std::string_view Rest = trim(Reply.view()); !Rest.empty();) {
    SourceLocation &Next = Found.push({keepIfKnown(takeUntil(Rest, "\n")), {}});
    std::string_view Place = takeUntil(Rest, "\n");
    Next.Column = takeTrailingNumber(Place);
    Next.Line = takeTrailingNumber(Place);
    Next.File = keepIfKnown(Place);
  }
  return Found;
}

std::optional<DataSymbol> Symbolizer::findData(std::string_view Module,
                                               uint64_t Offset) {
  Text Reply;
  if (!ask("DATA", Module, Offset, Reply))
    return std::nullopt;
  std::string_view Rest = Reply.view();
  const std::string_view Name = takeUntil(Rest, "\n");
  DataSymbol Found;
  Found.Offset = parseNumber(takeUntil(Rest, " ")).value_or(0);
  Found.Size = parseNumber(takeUntil(Rest, "\n")).value_or(0);

  // Between variables, it answers with the nearest label that has no size.
  if (Offset - Found.Offset >= Found.Size)
    return std::nullopt;
  Found.Name = keepForever(Name);
  std::string_view Place = takeUntil(Rest, "\n");
  Found.Declared.Line = takeTrailingNumber(Place);
  Found.Declared.File = keepIfKnown(Place);
  return Found;
}

} // namespace racewindow
