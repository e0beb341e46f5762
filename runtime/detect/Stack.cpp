#include "detect/Stack.h"

#include "detect/Slot.h"

namespace racewindow {
namespace {

// A frame holds a return address until a stack is taken through it. From then
// on it holds the id of the stack that ends there, until the next call
// overwrites it.
constexpr uint64_t InternedBit = uint64_t{1} << 63;

RW_INLINE uint64_t &frameAt(const FastState &State, uint32_t Level) {
  return State.Frames[Level & State.FrameMask];
}

} // namespace

StackId currentCallers() {
  const FastState &State = *__racewindow_state;
  const uint32_t Depth = State.Depth;
  const uint32_t Oldest = Depth - std::min(Depth, State.FrameMask);
  uint32_t Level = Depth;
  while (Level > Oldest && !(frameAt(State, Level - 1) & InternedBit))
    --Level;
  StackId Stack = Oldest ? LostChain : EmptyChain;
  if (Level > Oldest)
    Stack = static_cast<StackId>(frameAt(State, Level - 1));
  for (; Level < Depth; ++Level) {
    uint64_t &Frame = frameAt(State, Level);
    if (Frame)
      Stack = extendChain(Stack, Frame);
    Frame = InternedBit | Stack;
  }
  return Stack;
}

Pc returnAddressAt(const abi::FastState &State, uint32_t Level) {
  const uint64_t Frame = loadShared(frameAt(State, Level));
  if (!(Frame & InternedBit))
    return Frame;
  const auto Stack = static_cast<StackId>(Frame);
  return Stack > LostChain ? chainHead(Stack) : 0;
}

SavedFrames saveFrames() {
  return {currentCallers(), __racewindow_state->Depth};
}

void restoreFrames(SavedFrames Saved) {
  FastState &State = *__racewindow_state;
  StackId Stack = Saved.Callers;
  for (uint32_t Level = Saved.Depth; Level--;) {
    frameAt(State, Level) = InternedBit | Stack;
    if (Stack > LostChain)
      Stack = chainTail(Stack);
  }
  State.Depth = Saved.Depth;
  append(State, logWord(0, abi::DepthTag));
  for (uint32_t Level = 0; Level < Saved.Depth; ++Level)
    append(State, logWord(returnAddressAt(State, Level), abi::EnterTag));
}

} // namespace racewindow
