#include "schedule/state/Position.h"

#include "detect/Miss.h"
#include "schedule/state/State.h"

#include <unwind.h>

extern "C" {
[[gnu::visibility("hidden")]] extern const char __ehdr_start[], __etext[];
[[gnu::visibility("hidden")]] void racewindowWipeAndReturn();
[[gnu::visibility("hidden")]] extern bool RacewindowWipesAfterMiss;

/// Where the stub returns to.
[[gnu::visibility(
    "hidden")]] RW_THREAD_LOCAL racewindow::Pc RacewindowTrueReturn;
}

namespace racewindow {

VectorArea *ProgramVectors;

namespace {

/// DWARF's numbers for rbx, rbp and r12 to r15.
constexpr int PreservedRegisters[] = {3, 6, 12, 13, 14, 15};

/// What detect/Miss.S pushes.
constexpr size_t MissRegisters = 6;

struct Position {
  uint64_t Registers = 0;

  /// Where the return address into the program lies, and where it leads.
  Pc *ReturnSlot = nullptr;
  Pc Return = 0;
  bool IsMiss = false;

  /// Of the earlier steps of the same intercepted call.
  uint64_t CallSoFar = 0;
};

constinit Immortal<Vector<Position>> Positions;
VectorArea Vectors;

/// Each of these differs from process to process.
uint64_t StackCanary;
AddressRange SystemIds;

Pc stubAddress() { return reinterpret_cast<Pc>(racewindowWipeAndReturn); }

Position &positionOf(const Task &Of) {
  if (Positions->size() <= Of.Id)
    Positions->resize(Of.Id + 1);
  return (*Positions)[Of.Id];
}

// A lock on the stack holds the system's id of its owner.
uint32_t normalizeHalf(uint32_t Half) {
  if (SystemIds.contains(Half))
    for (const Task *Each : liveTasks())
      if (Each->Next != &Each->First &&
          static_cast<uint32_t>(Each->SystemId) == Half)
        return ~Each->Id;
  return Half;
}

uint64_t mixWord(uint64_t Hash, uint64_t Word) {
  if (Word == StackCanary)
    Word = 0;
  return mixHash(Hash, (uint64_t{normalizeHalf(Word >> 32)} << 32) |
                           normalizeHalf(Word));
}

uint64_t mixWords(uint64_t Hash, const uint64_t *From, const uint64_t *To) {
  for (; From < To; ++From)
    Hash = mixWord(Hash, *From);
  return Hash;
}

_Unwind_Reason_Code visitFrame(_Unwind_Context *Frame, void *Erased) {
  Position &Found = *static_cast<Position *>(Erased);
  const Pc At = _Unwind_GetIP(Frame);
  if (At != stubAddress() &&
      AddressRange{addressOf(__ehdr_start), addressOf(__etext)}.contains(At)) {
    Found.IsMiss =
        _Unwind_GetRegionStart(Frame) == reinterpret_cast<Pc>(handleMissSlowly);
    return _URC_NO_REASON;
  }
  Found.ReturnSlot = pointerTo<Pc>(_Unwind_GetCFA(Frame)) - 1;
  Found.Return = At;
  for (const int Register : PreservedRegisters)
    Found.Registers = mixWord(Found.Registers, _Unwind_GetGR(Frame, Register));
  return _URC_END_OF_STACK;
}

} // namespace

void startCapturingPositions() {
  RacewindowWipesAfterMiss = true;
  ProgramVectors = &Vectors;
  asm("mov %%fs:0x28, %0" : "=r"(StackCanary));
  SystemIds = {UINT32_MAX, UINT32_MAX};
}

void stopCapturingPositions() {
  RacewindowWipesAfterMiss = false;
  ProgramVectors = nullptr;
}

void capturePosition(Task &Self) {
  if (!IsHashingStates)
    return;
  const auto Own = static_cast<Address>(Self.SystemId);
  SystemIds = {std::min(SystemIds.Start, Own),
               SystemIds.End == UINT32_MAX ? Own + 1
                                           : std::max(SystemIds.End, Own + 1)};
  Position &Known = positionOf(Self);
  const StepKind Kind = Self.Next->What.Kind;
  if (Kind == StepKind::End || Kind == StepKind::Exit) {
    Known = {};
    return;
  }
  Position Found;
  _Unwind_Backtrace(visitFrame, &Found);
  if (Found.Return == stubAddress()) {
    Found.Return = *Found.ReturnSlot = RacewindowTrueReturn;
    Found.CallSoFar = Known.CallSoFar;
  }
  if (Found.IsMiss) {
    constexpr size_t FirstVectorWord = 20;
    constexpr size_t VectorWords = 32;
    Found.Registers = mixWords(
        Found.Registers, Found.ReturnSlot - MissRegisters, Found.ReturnSlot);
    Found.Registers = mixWords(Found.Registers, Vectors.Words + FirstVectorWord,
                               Vectors.Words + FirstVectorWord + VectorWords);
  }
  // On a fiber or a signal stack, the frames that lie elsewhere are unknown.
  if (!Self.Stack.contains(addressOf(Found.ReturnSlot))) {
    noteHiddenEffect(Self.Site);
    Found.ReturnSlot = nullptr;
  }
  Known = Found;
}

void resumeFromPosition(Task &Self, const Step &Taken, bool IsReady) {
  if (!IsHashingStates)
    return;
  Position &Known = positionOf(Self);
  Known.CallSoFar = mixHash(mixHash(Known.CallSoFar, Taken.Object), IsReady);
  if (Known.ReturnSlot && !Known.IsMiss && !Taken.IsIrregular) {
    RacewindowTrueReturn = Known.Return;
    *Known.ReturnSlot = stubAddress();
  }
  Known.ReturnSlot = nullptr;
}

uint64_t hashOfPosition(const Task &Parked) {
  const Position &Known = positionOf(Parked);
  if (!Known.ReturnSlot)
    return Parked.Site;
  return mixWords(mixHash(Known.Registers, Known.CallSoFar + Parked.Site),
                  Known.ReturnSlot, pointerTo<uint64_t>(Parked.Stack.End));
}

} // namespace racewindow
