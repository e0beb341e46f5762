#include "report/LibraryRaces.h"

#include "report/Exclusive.h"
#include "report/Symbols.h"
#include "support/Syscall.h"

#include <algorithm>
#include <sys/uio.h>

namespace racewindow {
namespace {

// Where the ABI fixes the two tables and their flags in the object.
constexpr size_t CacheBegin = 56;
constexpr size_t CacheEnd = 570;
constexpr size_t TableSize = 256;

/// All zero unless it can be read.
template <typename T> T peek(Address At) {
  T Value{};
  const iovec To{&Value, sizeof Value};
  const iovec From{pointerTo<void>(At), sizeof Value};
  const long Count =
      At ? rawSyscall(SYS_process_vm_readv, rawSyscall(SYS_gettid), &To, 1,
                      &From, 1, 0)
         : 0;
  return Count == sizeof Value ? Value : T{};
}

/// The type_info of a class with one base.
struct ClassInfo {
  Address Table;
  Address Name;
  Address Base;
};

bool isCharacterFacet(Address Object) {
  constexpr char Wanted[] = "St5ctypeIcE";
  constexpr unsigned MostBases = 8;
  struct Name {
    char Letters[sizeof Wanted];
  };
  const auto Table = peek<Address>(Object);
  Address Type = Table ? peek<Address>(Table - sizeof(Address)) : 0;
  for (unsigned Depth = 0; Type && Depth < MostBases; ++Depth) {
    const auto Info = peek<ClassInfo>(Type);
    if (std::ranges::equal(peek<Name>(Info.Name).Letters, Wanted))
      return true;
    Type = Info.Base;
  }
  return false;
}

bool fitsCache(const Event &What) {
  return What.Access && What.Access->Size <= TableSize &&
         (What.Access->Kind == AccessKind::Read ||
          What.Access->Kind == AccessKind::Write);
}

bool isOneByte(const Event &What) { return What.Access->Size == 1; }

bool accessesPointer(const Event &What, AccessKind Kind) {
  return What.Access && What.Access->Kind == Kind &&
         What.Access->Size == sizeof(Address);
}

bool isInAtomicPointer(const Frame *Place) {
  return Place->File.ends_with("/bits/shared_ptr_atomic.h") ||
         Place->Function.starts_with("std::_Sp_atomic<");
}

} // namespace

bool isRaceInFacetCache(const Finding &Found) {
  if (Found.Kind != FindingKind::DataRace || Found.At < CacheEnd ||
      !std::ranges::all_of(Found.Events, fitsCache) ||
      std::ranges::none_of(Found.Events, isOneByte))
    return false;
  for (Address Object = (Found.At - CacheBegin) & ~(sizeof(Address) - 1);
       Found.At - Object < CacheEnd; Object -= sizeof(Address))
    if (isCharacterFacet(Object))
      return true;
  return false;
}

// The writer holds the lock: the lowest bit of the aligned pointer that
// follows.
bool mayBeRaceInAtomicPointer(const Finding &Found) {
  return Found.Kind == FindingKind::DataRace && Found.Events.size() == 2 &&
         accessesPointer(Found.Events[0], AccessKind::Write) &&
         accessesPointer(Found.Events[1], AccessKind::Read) &&
         peek<Address>(Found.At + sizeof(Address)) % sizeof(Address) == 1;
}

bool isRaceInAtomicPointer(const Finding &Found) {
  bool IsInside = false;
  if (mayBeRaceInAtomicPointer(Found))
    exclusively([&] {
      const ResolvedStack Write = resolveStack(Found.Events[0].Stack);
      const ResolvedStack Read = resolveStack(Found.Events[1].Stack);
      IsInside = std::ranges::any_of(Write.Frames, isInAtomicPointer) &&
                 !Read.Frames.empty() && isInAtomicPointer(Read.Frames[0]);
    });
  return IsInside;
}

} // namespace racewindow
