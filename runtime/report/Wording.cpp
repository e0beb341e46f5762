#include "report/Wording.h"

#include "options/Options.h"
#include "report/Identity.h"

namespace racewindow {
namespace {

void describeThread(Text &Out, ThreadNumber Number) {
  if (Number == UnknownThread)
    Out << "an unknown thread";
  else if (Number == 0)
    Out << "the main thread";
  else
    Out << "thread " << Number;
}

void describeThread(Text &Out, const ThreadInfo &Thread) {
  describeThread(Out, Thread.Number);
  std::string_view Name(Thread.Name, sizeof(Thread.Name));
  if (Thread.Name[0])
    Out << " \"" << takeUntil(Name, {"\0", 1}) << '"';
}

void describeSize(Text &Out, size_t Size) {
  Out << Size << (Size == 1 ? " byte" : " bytes");
}

/// Appends \p Phrase, which starts with a lower-case letter, as a sentence.
void appendCapitalized(Text &Out, const Text &Phrase) {
  Out << static_cast<char>(Phrase.view()[0] - 'a' + 'A')
      << dropFront(Phrase.view(), 1);
}

/// The sides of false sharing are at different places, so each says where.
void describeNeighbour(Text &Out, const Location &Where, Address At) {
  if (Where.Is == Location::Type::Heap && At - Where.Start < Where.Size)
    Out << "offset " << At - Where.Start << " of the heap block";
  else
    describeObject(Out, At);
}

void describeAccess(Text &Out, const Finding &Found, const Event &What) {
  if (&What != Found.Events.begin() && Found.Kind != FindingKind::FalseSharing)
    Out << "earlier ";
  Out << nameOf(What.Access->Kind) << " of ";
  if (Found.Where.Is == Location::Type::Descriptor) {
    Out << "file descriptor " << Found.Where.Start;
  } else {
    describeSize(Out, What.Access->Size);
    Out << " at ";
    if (Found.Kind == FindingKind::FalseSharing)
      describeNeighbour(Out, Found.Where, What.Access->At);
    else
      Out << Hex{What.Access->At};
  }
  describeThread(Out << " by ", What.Thread);
}

void describeAction(Text &Out, const Event &What) {
  describeThread(Out, What.Thread);
  if (What.Action)
    Out << ' ' << What.Action;
  if (What.Object)
    describeObject(Out << ' ', What.Object);
  if (What.WaitsFor != UnknownThread) {
    describeThread(Out << " (blocked by ", What.WaitsFor);
    Out << ')';
  }
}

void describeHeldLocks(Text &Out, const Event &What) {
  Vector<uint64_t> Locks;
  const bool IsComplete = expandChain(What.Locks, Locks);
  if (Locks.empty() && IsComplete) {
    Out << (What.Access ? ", holding no lock" : "");
    return;
  }
  constexpr size_t MostShown = 16;
  const size_t Shown = std::min(Locks.size(), MostShown);
  Out << ", holding ";
  for (size_t I = Shown; I--;) {
    describeLock(Out, Locks[I]);
    Out << (I > 1 ? ", " : I == 1 ? " and " : "");
  }
  if (Locks.size() > Shown)
    Out << " and " << Locks.size() - Shown << " more";
  if (!IsComplete)
    Out << (Shown ? " and " : "") << "locks that are no longer known";
}

void describeExtent(Text &Out, Address At, Address Start, size_t Size) {
  describeSize(Out << " of ", Size);
  Out << " at " << Hex{Start};
  if (At > Start)
    Out << ", at offset " << At - Start;
}

} // namespace

std::string_view nameOf(AccessKind Kind) {
  static constexpr std::string_view Names[] = {
      "read", "write", "atomic read", "atomic write", "allocation", "free"};
  static_assert(std::size(Names) == static_cast<size_t>(AccessKind::Free) + 1);
  return Names[static_cast<size_t>(Kind)];
}

void appendPrintable(Text &Out, std::string_view Words) {
  for (const char Byte : Words) {
    const bool IsControl = (Byte >= 0 && Byte < ' ') || Byte == '\x7f';
    Out << (IsControl && Byte != '\t' ? '?' : Byte);
  }
}

std::string_view shownPath(std::string_view Path) {
  if (!options().StripPathPrefix)
    return Path;
  const std::string_view Prefix = options().StripPathPrefix;
  const size_t Found = Path.find(Prefix);
  return Found == Path.npos ? Path : dropFront(Path, Found + Prefix.size());
}

void describePlace(Text &Out, const Frame &Place) {
  if (Place.Line)
    Out << shownPath(Place.File) << ':' << Place.Line;
  else if (Place.In)
    Out << '(' << shownPath(Place.In->Path) << '+' << Hex{Place.Offset} << ')';
  else if (Place.Offset)
    Out << '(' << Hex{Place.Offset} << ')';
  else
    Out << "??:0";
}

void describeObject(Text &Out, Address At) {
  const Variable *Global = variableAt(At);
  if (!Global) {
    Out << Hex{At};
    return;
  }
  Out << '\'' << Global->Name << '\'';
  if (At != Global->Start)
    Out << '+' << At - Global->Start;
}

void describeLock(Text &Out, uint64_t Lock) {
  describeObject(Out, Lock & ~SharedLockBit);
  if (Lock & SharedLockBit)
    Out << " (for reading)";
}

const Variable *variableOf(const Finding &Found) {
  return Found.Where.Is == Location::Type::Unknown ? variableAt(Found.At)
                                                   : nullptr;
}

void describeFinding(Text &Out, const Finding &Found) {
  Out << nameOf(Found.Kind);
  if (const Variable *Global = variableOf(Found))
    Out << " on '" << Global->Name << '\'';
  else if (Found.Where.Is == Location::Type::Descriptor)
    Out << " on file descriptor " << Found.Where.Start;
  if (Found.Detail)
    Out << ": " << Found.Detail;
}

void describeSummary(Text &Out, const Finding &Found) {
  const Frame &Title = titleFrame(Found);
  describePlace(Out << nameOf(Found.Kind) << ' ', Title);
  Out << " in " << (Title.Function.empty() ? "??" : Title.Function);
}

void describeEvent(Text &Out, const Finding &Found, const Event &What) {
  Text Phrase;
  if (What.Access)
    describeAccess(Phrase, Found, What);
  else
    describeAction(Phrase, What);
  describeHeldLocks(Phrase, What);
  appendCapitalized(Out, Phrase);
}

void describeCreation(Text &Out, const ThreadInfo &Thread) {
  Text Phrase;
  describeThread(Phrase, Thread);
  describeThread(Phrase << " was created by ", Thread.Creator);
  appendCapitalized(Out, Phrase);
}

void describeLocation(Text &Out, const Finding &Found) {
  const Location &Where = Found.Where;
  switch (Where.Is) {
  case Location::Type::Unknown:
    if (const Variable *Global = variableOf(Found)) {
      Out << "Location: global '" << Global->Name << '\'';
      describeExtent(Out, Found.At, Global->Start, Global->Size);
      if (Global->Declared.Line)
        Out << ", declared at " << shownPath(Global->Declared.File) << ':'
            << Global->Declared.Line;
    } else if (const Binary *In = loadedBinaryAt(Found.At)) {
      Out << "Location: static data (" << shownPath(In->Path) << '+'
          << Hex{Found.At - In->Bias} << ')';
    }
    return;
  case Location::Type::Heap:
    describeExtent(Out << "Location: heap block", Found.At, Where.Start,
                   Where.Size);
    Out << ", allocated by ";
    break;
  case Location::Type::Stack:
    Out << "Location: the stack of ";
    break;
  case Location::Type::ThreadLocal:
    Out << "Location: a thread-local variable of ";
    break;
  case Location::Type::Descriptor:
    Out << "Location: file descriptor " << Where.Start << ", opened by ";
    break;
  }
  describeThread(Out, Where.Owner);
}

Vector<const ThreadInfo *> threadsOf(const Finding &Found) {
  Vector<const ThreadInfo *> Threads;
  for (const Event &What : Found.Events)
    Threads.push(&What.Thread);
  Threads.push(&Found.Where.Owner);

  const auto NumberOf = [](const ThreadInfo *Info) { return Info->Number; };
  Threads.removeIf(
      [](const ThreadInfo *Info) { return Info->Number == UnknownThread; });
  std::ranges::sort(Threads, {}, NumberOf);
  Threads.truncate(std::ranges::unique(Threads, {}, NumberOf).begin() -
                   Threads.begin());
  return Threads;
}

} // namespace racewindow
