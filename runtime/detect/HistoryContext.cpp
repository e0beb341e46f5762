// Rebuilds the stack and the held locks of a logged access, for a report.
#include "detect/History.h"
#include "detect/Stack.h"

namespace racewindow {
namespace {

/// A copy of the ring, so that the owner cannot change it between two passes.
struct Snapshot {
  Vector<uint64_t> Words;
  size_t Target; ///< The index of the access.
  uint32_t FinalDepth;
  LockSetId FinalLocks;
};

std::optional<Snapshot> takeSnapshot(const Slot &Home, uint64_t Position) {
  FastState &Log = *Home.Log;
  Snapshot Copy{{}, 0, loadShared(Log.Depth), loadShared(Home.Occupant.Locks)};
  const uint64_t End = endOf(Log);
  Copy.Words.reserve(End - oldestPosition(Log, End));
  // Backwards, to meet the owner as late as possible.
  for (uint64_t At = End; At-- > oldestPosition(Log, End);)
    Copy.Words.push(loadShared(wordAt(Log, At)));
  const uint64_t Begin = oldestPosition(Log);
  if (Position < Begin)
    return std::nullopt;
  Copy.Words.truncate(End - Begin);
  std::reverse(Copy.Words.begin(), Copy.Words.end());
  Copy.Target = Position - Begin;
  return Copy;
}

/// The depth before the first word, taking the first exit to be a return.
uint32_t initialDepth(const Snapshot &Copy) {
  uint32_t Entered = 0;
  uint32_t Reached = Copy.FinalDepth;
  for (const uint64_t Word : Copy.Words) {
    if (tagOf(Word) == abi::DepthTag) {
      Reached = payloadOf(Word) + 1;
      break;
    }
    Entered += tagOf(Word) == abi::EnterTag;
  }
  return Reached - std::min(Reached, Entered);
}

StackId callersIn(const Snapshot &Copy, const FastState &Log) {
  Vector<Pc> Frames; // 0 for one that was entered before the first word.
  size_t Depth = initialDepth(Copy);
  size_t TargetDepth = 0;
  size_t Intact = SIZE_MAX; // The live frames below this are as they were.
  for (size_t I = 0; I < Copy.Words.size(); ++I) {
    const uint64_t Word = Copy.Words[I];
    if (I == Copy.Target)
      TargetDepth = Depth;
    if (tagOf(Word) == abi::DepthTag)
      Depth = payloadOf(Word);
    if (tagOf(Word) != abi::EnterTag)
      continue;
    if (I > Copy.Target) {
      Intact = std::min(Intact, Depth);
    } else {
      Frames.resize(Depth);
      Frames.push(payloadOf(Word));
    }
    ++Depth;
  }
  Frames.resize(TargetDepth);
  StackId Stack = EmptyChain;
  for (size_t Level = 0; Level < TargetDepth; ++Level) {
    Pc Frame = Frames[Level];
    if (!Frame && Level < Intact)
      Frame = returnAddressAt(Log, Level);
    Stack = Frame ? extendChain(Stack, Frame) : LostChain;
  }
  return Stack;
}

LockSetId locksIn(const Snapshot &Copy) {
  for (size_t I = Copy.Target; I--;)
    if (tagOf(Copy.Words[I]) == LocksTag)
      return payloadOf(Copy.Words[I]) % (uint64_t{1} << ChainIdBits);
  for (size_t I = Copy.Target; I < Copy.Words.size(); ++I)
    if (tagOf(Copy.Words[I]) == LocksTag)
      return payloadOf(Copy.Words[I]) >> ChainIdBits;
  return Copy.FinalLocks;
}

} // namespace

LoggedContext contextAt(SlotId Of, uint64_t Position) {
  const Slot &Home = slotAt(Of);
  const std::optional<Snapshot> Copy = takeSnapshot(Home, Position);
  if (!Copy)
    return {};
  return {callersIn(*Copy, *Home.Log), locksIn(*Copy)};
}

} // namespace racewindow
