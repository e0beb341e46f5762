// The contract between instrumented code and the runtime: the per-thread state
// that inline code reads and writes, the static data of a site, and the hooks.
// docs/architecture.md explains the design that these serve.
#ifndef RACEWINDOW_ABI_ABI_H
#define RACEWINDOW_ABI_ABI_H

#include <cstddef>
#include <cstdint>

namespace racewindow::abi {

/// Raised with every change to this file. A module passes it when it attaches.
constexpr uint32_t Version = 2;

constexpr unsigned PageShift = 12;
constexpr uint64_t PageSize = uint64_t{1} << PageShift;

/// A log word is a 47-bit payload above a 17-bit tag.
constexpr unsigned TagBits = 17;
constexpr uint64_t logWord(uint64_t Payload, uint64_t Tag) {
  return (Payload << TagBits) + Tag;
}

/// The tags that instrumented code writes by itself. The runtime owns the rest.
constexpr uint64_t IgnoredTag = 0;
constexpr uint64_t EnterTag = 1; ///< Payload: the function's return address.
constexpr uint64_t DepthTag = 2; ///< Payload: the call depth from here on.

/// One entry of a thread's direct-mapped table of pages. A gate is open when
/// its key is `logWord(page address, 0)`.
struct Gate {
  uint64_t ReadKey;
  uint64_t ReadTime;
  uint64_t WriteKey;
  uint64_t WriteTime;
};
constexpr unsigned GateShift = 5;
static_assert(sizeof(Gate) == 1U << GateShift);

/// An Index of 0 lies this many words before the end of the ring.
constexpr int64_t RingSlack = 16;

/// Instrumented code appends at most this many words in one run.
constexpr int64_t LongestRun = RingSlack - 2;

/// The log's ring ends where this starts, and the gates start where this ends.
///
/// To append a word, and to end a run of them:
///     ((uint64_t *)State)[Index++ - RingSlack] = Word;
///
///     if (Index >= 0) { State.Reached = Index; wrap(); Index = State.Index; }
///     State.Index = Index;
///
/// To check a site whose lowest byte is at Address:
///     Word = logWord(Address, 0) + Site.Word;
///     append(Word);
///     Gate = (char *)(State + 1) +
///            ((Address >> (PageShift - GateShift)) & GateMask);
///     Gate.{Read,Write}Time = Time;
///     if (Word - Gate.{Read,Write}Key >= Site.Limit) {
///       State.Reached = Index; miss(Address, &Site);
///     }
///
/// To enter a function, and to leave it or land in it:
///     Saved = Depth; Frames[Saved & FrameMask] = ReturnAddress;
///     Depth = Saved + 1; append(logWord(ReturnAddress, EnterTag));
///
///     Depth = Saved (Saved + 1 to land); append(logWord(Depth, DepthTag));
///
/// Only a call can change a state's Index or Time, and a miss is not such a
/// call. A state stays usable after the thread has been given another. A run
/// ends before every call, and in each iteration of a loop, for other threads
/// read the log up to the higher of Index and Reached.
struct alignas(64) FastState {
  int64_t Index;
  int64_t Reached;
  uint64_t Time;
  uint32_t GateMask;
  uint32_t Depth;
  uint64_t *Frames;
  uint32_t FrameMask;

  // The rest is the runtime's own.
  uint32_t RingWords;
  uint64_t LapEnd;
  void *Owner;
};
static_assert(sizeof(FastState) == 64);

/// One load or store of the source program.
struct SiteMember {
  /// From this field to just past an instruction with the access's debug
  /// location, like a return address. Where a call checks the access, it starts
  /// at 0 and is filled in from that call's return address.
  int32_t PcOffset;
  uint8_t Offset; ///< From the site's lowest byte.
  uint8_t Size;
  uint8_t IsWrite;
  uint8_t IsAtomic;
};

/// The members of a site lie within this many bytes.
constexpr uint64_t MaxSiteSpan = 255;

/// Tagged to be ignored, and two pages off so that it matches no key. Upwards,
/// the top of the stack would wrap around to the key of a closed gate, 0.
constexpr uint64_t ColdSiteWord = logWord(-2 * PageSize, IgnoredTag);

constexpr uint64_t siteLimit(uint64_t Span) {
  return logWord(PageSize - Span + 1, 0);
}

/// Accesses at fixed offsets from one pointer that always run together and
/// share one check. It uses the write gate if any member writes. Sites are
/// writable data, and each is followed by its members in program order.
struct Site {
  uint64_t Word;  ///< ColdSiteWord, until the runtime stores a tag.
  uint64_t Limit; ///< siteLimit(bytes from the lowest to the highest).
  uint32_t Shape; ///< This and Heat start at 0, and are the runtime's own.
  uint16_t Heat;
  uint8_t MemberCount;
  uint8_t IsMerged; ///< It stands for more than one access of the program.
};
static_assert(sizeof(Site) == 24 && sizeof(SiteMember) == 8);

/// The values of __ATOMIC_RELAXED and its kin.
enum class Order : uint8_t {
  Relaxed = 0,
  Acquire = 2,
  Release = 3,
  AcquireRelease = 4,
  SequentiallyConsistent = 5,
};

/// The pass turns every other read-modify-write into a compare-exchange loop.
enum class Update : uint8_t { Exchange, Add, Sub, And, Or, Xor, Nand };

/// What is static about an atomic operation.
struct AtomicInfo {
  uint8_t Size; ///< 1, 2, 4, 8, or 16 for the wide hooks.
  Order OnSuccess;
  Order OnFailure;
  Update Operation;
};

/// The member is a write unless the operation is a load.
struct AtomicSite {
  Site Header;
  SiteMember Member;
  AtomicInfo Info;
  uint32_t Unused;
};

} // namespace racewindow::abi

#endif
