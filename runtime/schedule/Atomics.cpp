#include "schedule/Atomics.h"

#include "schedule/AccessLog.h"
#include "schedule/Peek.h"
#include "schedule/Session.h"
#include "schedule/Steps.h"
#include "schedule/WeakMemory.h"
#include "schedule/state/State.h"

namespace racewindow {
namespace {

using Type = AtomicOperation::Type;

StepKind stepFor(Type Is) {
  switch (Is) {
  case Type::Load:
    return StepKind::Load;
  case Type::Store:
    return StepKind::Store;
  case Type::Fence:
    return StepKind::Fence;
  default:
    return StepKind::Update;
  }
}

uint64_t fold(__uint128_t Value) { return mixHash(Value, Value >> 64); }

void describeAtomic(const AtomicOperation &Op, uint64_t Found, uint64_t Left) {
  if (Op.Is == Type::CompareExchange &&
      Found != static_cast<uint64_t>(Op.Expected))
    noteValue(" fails on ", Found, Op.Info.Size);
  else if (Op.Is == Type::Store)
    noteValue(" = ", Op.Value, Op.Info.Size);
  else
    noteValue(Op.Is == Type::Load ? " = " : " to ",
              Op.Is == Type::Load ? Found : Left, Op.Info.Size);
}

} // namespace

__uint128_t performAsStep(const AtomicOperation &Op) {
  if (!isScheduled())
    return performAtomic(Op);
  const bool IsWeak = IsSearching && plan().Model.HasWeakMemory;
  const bool IsFence = Op.Is == Type::Fence;
  // Other fences change nothing that another thread's step depends on.
  if (!IsFence ||
      (IsWeak && Op.Info.OnSuccess == abi::Order::SequentiallyConsistent)) {
    // Under weak memory, such a load fixes what later ones may read.
    const bool Orders = IsWeak && Op.Is == Type::Load &&
                        Op.Info.OnSuccess == abi::Order::SequentiallyConsistent;
    reach({.Kind = Orders ? StepKind::OrderedLoad : stepFor(Op.Is),
           .Object = Op.At,
           .Site = Op.Site,
           .Operand = mixHash(fold(Op.Value), fold(Op.Expected)),
           .IsIrregular = Op.Info.Size > sizeof(uint64_t)});
  }
  if (IsFence || !IsSearching)
    return IsWeak ? performWeakly(Op) : performAtomic(Op);

  const size_t Size = Op.Info.Size;
  const uint64_t Before = valueAt(Op.At, Size);
  {
    const RuntimeScope Scope;
    noteObjectForState(Op.At, Size);
    if (Op.Is != Type::Store)
      logAccess(Op.Site, Op.At, Size, AccessKind::AtomicRead);
    if (Op.Is != Type::Load)
      logAccess(Op.Site, Op.At, Size, AccessKind::AtomicWrite);
  }
  const __uint128_t Found = IsWeak ? performWeakly(Op) : performAtomic(Op);
  const uint64_t After = valueAt(Op.At, Size);
  if (After != Before)
    noteEffect();
  describeAtomic(Op, Found, After);
  if (Op.Is == Type::Load && static_cast<uint64_t>(Found) != After)
    noteOutcome(" (an older store)");
  return Found;
}

} // namespace racewindow
