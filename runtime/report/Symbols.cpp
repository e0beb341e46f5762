#include "report/Symbols.h"

#include "options/Options.h"
#include "report/Exclusive.h"
#include "support/Fatal.h"
#include "support/HashMap.h"
#include "support/Syscall.h"

#include <climits>
#include <fcntl.h>

namespace racewindow {
namespace {

constinit Symbolizer Client;
bool IsClientChosen;

// An entry is stale if another module has since been loaded at its address.
constinit Immortal<HashMap<std::span<const Frame>>> FramesByPc;
constinit Immortal<Vector<const Variable *>> Variables;

Symbolizer &client() {
  if (std::exchange(IsClientChosen, true) || !options().Symbolize)
    return Client;
  const char *SearchPath = initialVariable("PATH");
  const char *Named = options().ExternalSymbolizerPath;
  if (!Named)
    Named = initialVariable("TSAN_SYMBOLIZER_PATH");
  const char *Program = Named ? findProgram(Named, SearchPath) : nullptr;
  Client.use(Program ? Program : findSymbolizer(SearchPath),
             initialVariable("LD_LIBRARY_PATH"));
  return Client;
}

/// Only the kernel can drop a "..", since what precedes it may be a link.
std::string_view withoutDots(std::string_view Path) {
  if (!Path.starts_with('/') ||
      !(contains(Path, "/../") || contains(Path, "/./")))
    return Path;
  Text Name;
  const long File =
      rawSyscall(SYS_open, (Name << Path).terminated(), O_PATH | O_CLOEXEC);
  if (File < 0)
    return Path;
  Name.clear();
  Name << "/proc/thread-self/fd/" << File;
  char Target[PATH_MAX];
  const long Size =
      rawSyscall(SYS_readlink, Name.terminated(), Target, sizeof(Target));
  rawSyscall(SYS_close, File);
  return Size > 0 ? keepForever({Target, static_cast<size_t>(Size)}) : Path;
}

bool isLibrary(const Frame &Code) {
  for (const std::string_view Part : {"/include/c++/", "/lib/clang/"})
    if (contains(Code.File, Part))
      return true;
  // A crash can happen in one of the pass's stubs.
  if (Code.File.starts_with("/usr/include/") ||
      Code.Function.starts_with("__racewindow_"))
    return true;
  return Code.In && !Code.In->LoaderName.empty() &&
         (Code.In->Path.starts_with("/usr/lib") ||
          Code.In->Path.starts_with("/lib"));
}

std::span<const Frame> lookUp(const Binary *In, Pc At) {
  // A return address may already belong to the next line.
  const uint64_t Offset = At - 1 - (In ? In->Bias : 0);
  Vector<SourceLocation> Places;
  if (In)
    Places = client().findCode(In->Path, Offset);
  if (Places.empty())
    Places.push({});

  auto *Frames = static_cast<Frame *>(allocate(Places.size() * sizeof(Frame)));
  Frame *Next = Frames;
  for (const SourceLocation &Place : Places) {
    Frame &New = *new (Next++) Frame{Place, Place.File, In, Offset};
    New.File = withoutDots(Place.File);
    New.IsLibrary = isLibrary(New);
  }
  return {Frames, Next};
}

bool isIn(std::string_view Library, Pc At) {
  const Binary *In = binaryAt(At - 1);
  return In && baseName(In->Path).starts_with(Library);
}

const Variable *findVariable(Address At) {
  const Binary *In = loadedBinaryAt(At);
  if (!In)
    return nullptr;
  for (const Variable *Old : *Variables)
    if (Old->In == In && At - Old->Start < Old->Size)
      return Old;
  std::optional<DataSymbol> Symbol = client().findData(In->Path, At - In->Bias);
  if (!Symbol)
    return nullptr;
  Symbol->Declared.File = withoutDots(Symbol->Declared.File);
  return Variables->push(create<Variable>(Symbol->Name,
                                          Symbol->Offset + In->Bias,
                                          Symbol->Size, Symbol->Declared, In));
}

} // namespace

const Frame &ResolvedStack::userFrame() const {
  static constexpr Frame Nothing{};
  for (const Frame *Candidate : Frames)
    if (!Candidate->IsLibrary)
      return *Candidate;
  return Frames.empty() ? Nothing : *Frames[0];
}

std::span<const Frame> symbolize(Pc At) {
  std::span<const Frame> Frames;
  exclusively([&] {
    const Binary *In = binaryAt(At - 1);
    std::span<const Frame> &Cached = (*FramesByPc)[At];
    if (Cached.empty() || Cached[0].In != In)
      Cached = lookUp(In, At);
    Frames = Cached;
  });
  return Frames;
}

ResolvedStack resolveStack(StackId Stack) {
  ResolvedStack Resolved;
  exclusively([&] {
    Vector<Pc> Pcs;
    Resolved.IsComplete = expandChain(Stack, Pcs);
    Pcs.removeIf([](Pc At) { return !At || isIn("libracewindow.so", At); });

    // libc's call of main says nothing, and its debug information is large.
    if (Pcs.size() > 1 && Resolved.IsComplete && isIn("libc.so", Pcs.back()))
      Pcs.pop();
    for (const Pc At : Pcs)
      for (const Frame &Inlined : symbolize(At))
        Resolved.Frames.push(&Inlined);
  });
  return Resolved;
}

const Variable *variableAt(Address At) {
  const Variable *Found = nullptr;
  exclusively([&] { Found = findVariable(At); });
  return Found;
}

void checkSymbolizerOption() {
  const char *Named = options().ExternalSymbolizerPath;
  if (Named && options().Symbolize &&
      !findProgram(Named, initialVariable("PATH")))
    fatal({"external_symbolizer_path: '", Named, "' cannot be run"});
}

bool isSymbolizerMissing() {
  const ReportLock Hold;
  return options().Symbolize && !client().isWorking();
}

void stopSymbolizer() {
  // The child of a vfork shares this state with its parent.
  const ReportLock Hold;
  if (Client.process().isOwnedByThisProcess())
    Client.process().stop();
}

void abandonSymbolizer() { Client.process().stop(); }

} // namespace racewindow
