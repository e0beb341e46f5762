#include "report/Suppressions.h"

#include "options/Options.h"
#include "report/Callee.h"
#include "report/Exclusive.h"
#include "report/Wording.h"
#include "support/Fatal.h"
#include "support/File.h"

#include <cerrno>

RW_EXPORT [[gnu::weak]] const char *__tsan_default_suppressions();

// Like __racewindow_default_options.
extern "C" {
[[gnu::visibility("default")]] auto *__racewindow_default_suppressions =
    __tsan_default_suppressions;
}

namespace racewindow {
namespace {

using Type = Suppression::Type;

constinit Immortal<Vector<Suppression>> List;

void addFrom(std::string_view Source, std::string_view Lines) {
  Text Error;
  if (!parseSuppressions(keepForever(Lines), *List, Error))
    fatal({Source, ":", Error.view()});
}

/// A relative path that leads nowhere is tried beside the executable.
void addFromFile(const char *Path) {
  Text Lines;
  int Failure = readFile(Path, Lines);
  if (Failure == ENOENT && Path[0] != '/') {
    std::string_view Folder;
    exclusively([&] { Folder = executablePath(); });
    Folder.remove_suffix(baseName(Folder).size());
    Text Beside;
    Failure = readFile((Beside << Folder << Path).terminated(), Lines);
  }
  if (Failure)
    fatal({"suppressions: cannot read '", Path, "': ", describeError(Failure)});
  addFrom(Path, Lines.view());
}

/// A real deadlock has none: hiding it would only leave the program hanging.
std::optional<Type> typeFor(FindingKind Kind) {
  switch (Kind) {
  case FindingKind::DataRace:
  case FindingKind::UseAfterFree:
    return Type::Race;
  case FindingKind::LockOrderInversion:
    return Type::Deadlock;
  case FindingKind::MutexMisuse:
    return Type::Mutex;
  case FindingKind::FalseSharing:
    return Type::FalseSharing;
  default:
    return std::nullopt;
  }
}

bool matchesModule(std::string_view Pattern, const Binary *In) {
  return In && (matchesPattern(Pattern, In->Path) ||
                matchesPattern(Pattern, baseName(In->Path)));
}

bool matchesFrame(std::string_view Pattern, const Frame &Place) {
  return matchesPattern(Pattern, Place.Function) ||
         matchesPattern(Pattern, Place.File) ||
         matchesPattern(Pattern, Place.RecordedFile) ||
         matchesModule(Pattern, Place.In);
}

/// \p Callee counts as one more innermost frame: ThreadSanitizer's stacks start
/// with the intercepted function, and its users' files name it.
bool matchesStack(const Suppression &Entry, Type Wanted,
                  std::string_view Callee, const ResolvedStack &Stack) {
  std::span<const Frame *const> Frames = Stack.Frames;
  if (Entry.Is == Type::CalledFromLib)
    return matchesModule(Entry.Pattern, Frames[0]->In);
  if (Entry.Is == Type::RaceTop && Wanted == Type::Race)
    Frames = Frames.first(1);
  else if (Entry.Is != Wanted)
    return false;
  return matchesPattern(Entry.Pattern, Callee) ||
         std::ranges::any_of(Frames, [&](const Frame *Place) {
           return matchesFrame(Entry.Pattern, *Place);
         });
}

} // namespace

void loadSuppressions() {
  if (options().Suppressions)
    addFromFile(options().Suppressions);
  if (__racewindow_default_suppressions)
    if (const char *Lines = __racewindow_default_suppressions())
      addFrom("__tsan_default_suppressions", Lines);
}

bool hasSuppressions() { return !List->empty(); }

Suppression *suppressionForStacks(const Finding &Found) {
  const std::optional<Type> Wanted = typeFor(Found.Kind);
  if (!Wanted)
    return nullptr;
  for (const Event &What : Found.Events) {
    const ResolvedStack Stack = resolveStack(What.Stack);
    if (Stack.Frames.empty())
      continue;
    const std::string_view Callee = libraryCalleeAt(chainHead(What.Stack));
    for (Suppression &Entry : *List)
      if (matchesStack(Entry, *Wanted, Callee, Stack))
        return &Entry;
  }
  return nullptr;
}

Suppression *suppressionForVariable(const Finding &Found) {
  const Variable *Global = variableOf(Found);
  if (!Global)
    return nullptr;
  for (Suppression &Entry : *List)
    if (Entry.Is == typeFor(Found.Kind) &&
        (matchesPattern(Entry.Pattern, Global->Name) ||
         matchesModule(Entry.Pattern, Global->In)))
      return &Entry;
  return nullptr;
}

void takeSuppressionHits(Text &Out) {
  for (Suppression &Entry : *List)
    if (const uint64_t Hits = std::exchange(Entry.Hits, 0))
      Out << "  " << Hits << ' ' << nameOf(Entry.Is) << ':' << Entry.Pattern
          << '\n';
}

} // namespace racewindow
