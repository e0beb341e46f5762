// What the detector remembers of an access, and the bytes that it stands for.
#ifndef RACEWINDOW_DETECT_RECORD_H
#define RACEWINDOW_DETECT_RECORD_H

#include "abi/Abi.h"
#include "detect/VectorClock.h"
#include "support/AccessKind.h"
#include "support/Chain.h"

#include <bit>

namespace racewindow {

using abi::PageShift;
using abi::PageSize;
constexpr unsigned BlockSize = 64;
constexpr unsigned BlocksPerPage = PageSize / BlockSize;

constexpr Address pageBase(Address At) { return At & ~(PageSize - 1); }

/// One bit for each byte of a block, or for each block of a page.
using Mask = uint64_t;

/// \p Count is from 1 to 64.
constexpr Mask bitRun(unsigned First, unsigned Count) {
  return (~Mask{0} >> (64 - Count)) << First;
}

/// The lowest run of set bits in \p Bits, which is not 0.
constexpr Mask lowestRun(Mask Bits) { return Bits & ~(Bits + (Bits & -Bits)); }

template <typename Visitor>
RW_INLINE void forEachBit(Mask Bits, Visitor Visit) {
  for (; Bits; Bits &= Bits - 1)
    Visit(static_cast<unsigned>(std::countr_zero(Bits)));
}

/// Consecutive bytes of one page, as offsets. Never empty.
struct Extent {
  uint16_t Begin;
  uint16_t End;

  static constexpr Extent of(Address At, size_t Size) {
    const size_t Offset = At % PageSize;
    return {static_cast<uint16_t>(Offset),
            static_cast<uint16_t>(Offset + Size)};
  }
  static constexpr Extent ofRun(unsigned Block, Mask Run) {
    const unsigned First = std::countr_zero(Run);
    return of((Block * BlockSize) + First, std::bit_width(Run) - First);
  }

  constexpr bool operator==(const Extent &) const = default;
  constexpr unsigned size() const { return End - Begin; }
  constexpr bool overlaps(Extent Other) const {
    return Begin < Other.End && Other.Begin < End;
  }
  constexpr unsigned firstBlock() const { return Begin / BlockSize; }
  constexpr unsigned lastBlock() const { return (End - 1U) / BlockSize; }
  constexpr Mask blocks() const {
    return bitRun(firstBlock(), lastBlock() - firstBlock() + 1);
  }
  constexpr Mask bytesIn(unsigned Block) const {
    const unsigned From = std::max<unsigned>(Begin, Block * BlockSize);
    const unsigned To = std::min<unsigned>(End, (Block + 1) * BlockSize);
    return From < To ? bitRun(From % BlockSize, To - From) : 0;
  }
};

constexpr Extent WholePage = {0, PageSize};

/// Calls `Visit(Address, Size)` for the part of a range in each page.
template <typename Visitor>
RW_INLINE void forEachPiece(Address At, size_t Size, Visitor Visit) {
  while (Size) {
    const size_t Piece = std::min(Size, PageSize - (At % PageSize));
    Visit(At, Piece);
    At += Piece;
    Size -= Piece;
  }
}

constexpr bool isPlainWrite(AccessKind Kind) {
  return isWrite(Kind) && !isAtomic(Kind);
}

/// Whether all that conflicts with \p Old conflicts with \p New as well. An
/// access then stands in for such earlier ones that happen before it.
constexpr bool subsumes(AccessKind New, AccessKind Old) {
  return isPlainWrite(New) || New == Old || Old == AccessKind::AtomicRead;
}

/// Either an access that ran, or a summary: the note that a thread's log may
/// hold accesses, none later than When and none stronger than the kind, that
/// were let through unrecorded. Only the first sort is ever reported.
class Record {
public:
  /// Sizes from this up are not kept.
  static constexpr size_t LargeSize = 0xffff;

  Record() = default;

  static Record access(Epoch When, AccessKind Kind, StackId Stack,
                       LockSetId Locks, size_t Size) {
    const uint64_t Detail =
        (((std::min(Size, LargeSize) << ChainIdBits) | Locks) << ChainIdBits) |
        Stack;
    return {When, Kind, Detail << DetailShift};
  }

  /// \p Since is the log position of the oldest access that it stands for.
  static Record summary(Epoch When, AccessKind Kind, uint64_t Since) {
    return {When, Kind, (Since << DetailShift) | SummaryBit};
  }

  bool operator==(const Record &) const = default;

  AccessKind kind() const { return AccessKind(Bits & (SummaryBit - 1)); }
  bool isSummary() const { return Bits & SummaryBit; }

  /// An allocation with no stack only marks where an object's history begins.
  bool isSilent() const { return !isSummary() && stack() == EmptyChain; }

  bool isRecalled() const { return locks() == LostChain; }

  uint64_t since() const { return Bits >> DetailShift; }
  StackId stack() const { return (Bits >> DetailShift) & ChainMask; }
  LockSetId locks() const {
    return (Bits >> (DetailShift + ChainIdBits)) & ChainMask;
  }
  size_t size() const { return Bits >> (DetailShift + (2 * ChainIdBits)); }

  Epoch When;

private:
  static constexpr uint64_t SummaryBit = 8;
  static constexpr unsigned DetailShift = 4;
  static constexpr uint64_t ChainMask = (uint64_t{1} << ChainIdBits) - 1;
  static_assert(DetailShift + (2 * ChainIdBits) + 16 == 64);

  Record(Epoch At, AccessKind Kind, uint64_t Rest)
      : When(At), Bits(Rest | static_cast<uint64_t>(Kind)) {}

  uint64_t Bits = 0;
};

/// A record of some bytes of one block.
struct Cell {
  Mask Bytes;
  Record Of;
};

/// A record of consecutive bytes of one page.
struct Span {
  Extent Bytes;
  Record Of;
};

} // namespace racewindow

#endif
