#include "schedule/Accesses.h"

#include "detect/Observer.h"
#include "schedule/Answer.h"
#include "schedule/Decide.h"
#include "schedule/Peek.h"
#include "schedule/Properties.h"
#include "schedule/Session.h"
#include "schedule/Spin.h"
#include "schedule/Steps.h"
#include "schedule/WeakMemory.h"
#include "schedule/state/Position.h"
#include "schedule/state/State.h"

namespace racewindow {
namespace {

using Type = AtomicOperation::Type;

std::span<const SiteId> Points;
uint32_t FirstIncompleteWrite;
uint64_t RecentlyLogged[1024];

void logAccess(const Task &Self, Pc Site, Address At, size_t Size,
               AccessKind Kind) {
  if (!plan().LogsAccesses || decisionCount() < session().Script.Count)
    return;
  const uint64_t Key = mixHash(mixHash(Site, At), decisionCount());
  if (std::exchange(RecentlyLogged[Key % std::size(RecentlyLogged)], Key) ==
      Key)
    return;
  const TracedAccess New{siteOf(Site),
                         At,
                         isWrite(Kind) ? 0 : valueAt(At, Size),
                         static_cast<uint32_t>(Size),
                         Self.Id,
                         decisionCount(),
                         Kind,
                         Self.Block.contains(At)};
  session().Outcome.IsPruned |= !session().Accesses.push(New);
}

// Under --signal any access may be what the handler races with.
bool isPoint(const Task &Self, const ObservedAccess &Access) {
  if (plan().Model.Signal && liveTasks().size() == 1 &&
      !ThisHost.HandlerDepth && !Self.Stack.contains(Access.At) &&
      mayGetSignalUnderTest())
    return true;
  return !Points.empty() &&
         std::ranges::binary_search(Points, siteOf(Access.Site));
}

/// An observer runs inside a scope, and a scheduling point must be outside it.
void reachFromObserver(const Step &Next) {
  --ThisHost.Busy;
  reach(Next);
  ++ThisHost.Busy;
}

void offerToSwitch(Task &Self, const ObservedAccess &Access) {
  const bool IsPoint = isPoint(Self, Access);
  if (Access.IsMerged && IsSearching && (plan().Model.IgnoresRaces || IsPoint))
    session().Outcome.HasMergedPoints = true;
  if (IsPoint) {
    reachFromObserver({isWrite(Access.Kind) ? StepKind::Write : StepKind::Read,
                       Access.At, Access.Site});
    if (!isWrite(Access.Kind) && Access.Size <= sizeof(uint64_t))
      noteValue(" = ", valueAt(Access.At, Access.Size), Access.Size);
  } else if (const std::optional<StepKind> Kind = endsSlice(Self, Access.At)) {
    // The search starts again with the racing accesses as scheduling points.
    if (IsSearching && !plan().PrintsReport && hasLearnedRace() &&
        decisionCount() > session().Script.Count)
      endRun(RunEnd::Abandoned);
    reachFromObserver({*Kind, 0, Access.Site});
  }
}

[[gnu::noinline]] void followAccess(Thread &T, const ObservedAccess &Access) {
  Task &Self = *ThisTask;
  if (Access.IsInstrumented && ThisHost.Busy == 1)
    offerToSwitch(Self, Access);
  if (!IsSearching || Access.Kind == AccessKind::Free)
    return;
  const bool Writes = isWrite(Access.Kind);
  if (Writes && !Self.Stack.contains(Access.At))
    noteEffect();
  if (Writes && plan().Model.HasWeakMemory)
    forgetStores(Access.At, Access.Size);
  if (plan().HashesStates)
    noteAccessForState(T, Access);
  if (Access.IsInstrumented)
    logAccess(Self, Access.Site, Access.At, Access.Size, Access.Kind);
}

// The vector registers are still the program's here, and part of its state.
[[gnu::target("general-regs-only")]] void
beforeAccess(Thread &T, const ObservedAccess &Access) {
  if (!ThisTask)
    return;
  if (VectorArea *Area = ProgramVectors)
    asm volatile("fxsave64 %0" : "=m"(*Area));
  followAccess(T, Access);
}

void onCommunication(Thread &, Address, Pc Site, Pc EarlierSite) {
  if (!IsSearching || !plan().LearnsCommunication)
    return;
  learnSite(LearnedSite::Type::Communicating, Site);
  learnSite(LearnedSite::Type::Communicating, EarlierSite);
}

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

__uint128_t runAtomic(const AtomicOperation &Op) {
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
      logAccess(*ThisTask, Op.Site, Op.At, Size, AccessKind::AtomicRead);
    if (Op.Is != Type::Load)
      logAccess(*ThisTask, Op.Site, Op.At, Size, AccessKind::AtomicWrite);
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

} // namespace

void observeAccesses() {
  addObserver({.BeforeAccess = beforeAccess,
               .OnCommunication = onCommunication,
               .RunAtomic = runAtomic,
               .ReplacesDetector = false});
}

void startWatchingAccesses() { Points = session().Points.view(); }

void completeLoggedWrites() {
  if (!plan().LogsAccesses)
    return;
  auto &Log = session().Accesses;
  Peeker Memory;
  for (; FirstIncompleteWrite < Log.Count; ++FirstIncompleteWrite) {
    TracedAccess &Each = Log.Items[FirstIncompleteWrite];
    if (Each.Kind == AccessKind::Write || Each.Kind == AccessKind::AtomicWrite)
      Each.Value = Memory.tryValueAt(Each.At, Each.Size).value_or(0);
  }
}

void noteMemoryGone(Address At, size_t Size) {
  forgetInvariants(At, Size);
  if (!IsSearching)
    return;
  completeLoggedWrites();
  forgetStores(At, Size);
  forgetForState(At, Size);
  if (plan().LogsAccesses)
    session().Accesses.push(
        {0, At, 0, static_cast<uint32_t>(std::min<size_t>(Size, UINT32_MAX)),
         ThisTask->Id, decisionCount(), AccessKind::Free, false});
}

} // namespace racewindow
