#include "Oracle.h"

#include <algorithm>
#include <span>

namespace racewindow::test {
namespace {

using abi::Order;
using Type = Step::Type;

template <typename Clock> void join(Clock &Into, const Clock &From) {
  std::ranges::transform(Into, From, Into.begin(), std::ranges::max);
}

bool acquires(Order Is) {
  return Is == Order::Acquire || Is >= Order::AcquireRelease;
}

} // namespace

Oracle::Oracle() : Bytes(MemorySize) {
  for (unsigned I = 0; I < ThreadCount; ++I)
    Threads[I].Now[I] = 1;
}

bool Oracle::races(unsigned By, AccessKind Kind, const Byte &Target) const {
  for (unsigned Old = 0; Old < Target.Last.size(); ++Old)
    for (unsigned Other = 0; Other < ThreadCount; ++Other)
      if (Target.Last[Old][Other] > Threads[By].Now[Other] &&
          conflicts(Kind, AccessKind(Old)))
        return true;
  return false;
}

bool Oracle::followsForgetting(unsigned By, const Byte &Target) const {
  return Threads[By].Now[Target.ForgottenBy] >= Target.ForgottenAt;
}

bool Oracle::wouldRace(const Step &Next) const {
  return std::ranges::any_of(Next.Touches, [&](const Touch &What) {
    return What.Kind != AccessKind::Allocate &&
           std::ranges::any_of(std::span(Bytes).subspan(What.Offset, What.Size),
                               [&](const Byte &Each) {
                                 return Each.IsFreed ||
                                        races(Next.Thread, What.Kind, Each) ||
                                        !followsForgetting(Next.Thread, Each);
                               });
  });
}

bool Oracle::isTrue(unsigned By, const Claim &Claimed) const {
  const auto Covers = [&](const Touch &What) {
    return Claimed.Byte - What.Offset < What.Size;
  };
  if (!Covers(Claimed.Current) ||
      !conflicts(Claimed.Current.Kind, Claimed.EarlierKind))
    return false;
  return std::ranges::any_of(
      std::span(Accesses).subspan(Bytes[Claimed.Byte].Born),
      [&](const Access &Old) {
        return Old.What.Code == Claimed.EarlierCode &&
               Old.What.Kind == Claimed.EarlierKind && Covers(Old.What) &&
               (Old.What.Kind == AccessKind::Free ||
                Old.Time > Threads[By].Now[Old.Thread]);
      });
}

void Oracle::record(const Step &Next, const Touch &What, Verdict &Result) {
  const unsigned By = Next.Thread;
  const unsigned Time = Threads[By].Now[By];
  const bool IsPlainWrite = isWrite(What.Kind) && !isAtomic(What.Kind);
  const auto Kind =
      static_cast<unsigned>(IsPlainWrite ? AccessKind::Write : What.Kind);
  for (Byte &Each : std::span(Bytes).subspan(What.Offset, What.Size)) {
    if (What.Kind == AccessKind::Allocate)
      Each = {.Born = Accesses.size() + (Next.Is == Type::Forget)};
    if (Next.Is == Type::Forget) {
      Each.ForgottenBy = By;
      Each.ForgottenAt = Time;
      continue;
    }
    // Memory that is used before it is known to be there promises nothing.
    Each.HasRaced |= !followsForgetting(By, Each);
    if (races(By, What.Kind, Each) && !std::exchange(Each.HasRaced, true))
      Result.FirstRacingByte = &Each - Bytes.data();
    Each.Last[Kind][By] = Time;
    Each.IsFreed |= What.Kind == AccessKind::Free;
  }
  if (What.Kind == AccessKind::Allocate)
    Atomics.erase(Atomics.lower_bound(What.Offset),
                  Atomics.lower_bound(What.Offset + What.Size));
  Accesses.push_back({What, By, Time});
}

void Oracle::acquireFor(const Step &Next) {
  Thread &Self = Threads[Next.Thread];
  if (Next.Is == Type::Acquire)
    join(Self.Now, Locks[Next.Other]);
  if (Next.Is == Type::Replace)
    join(Self.Now, Threads[Next.Other].Now);
  if (Next.Is == Type::Fence && acquires(Next.Order))
    join(Self.Now, Self.Observed);
  if (Next.Is == Type::Atomic &&
      (Next.IsUpdate || !isWrite(Next.Touches[0].Kind)))
    join(acquires(Next.Order) ? Self.Now : Self.Observed,
         Atomics[Next.Touches[0].Offset]);
}

void Oracle::releaseFor(const Step &Next) {
  Thread &Self = Threads[Next.Thread];
  const bool Releases = Next.Order >= Order::Release;
  if (Next.Is == Type::Release)
    join(Locks[Next.Other], Self.Now);
  if (Next.Is == Type::Replace) {
    Threads[Next.Other] = {.Now = Self.Now};
    ++Threads[Next.Other].Now[Next.Other];
  }
  if (Next.Is == Type::Fence && Releases)
    Self.Fenced = Self.Now;
  if (Next.Is == Type::Atomic && isWrite(Next.Touches[0].Kind)) {
    Clock &Sequence = Atomics[Next.Touches[0].Offset];
    if (!Next.IsUpdate)
      Sequence = {};
    join(Sequence, Releases ? Self.Now : Self.Fenced);
  }
  ++Self.Now[Next.Thread];
}

Oracle::Verdict Oracle::run(const Step &Next,
                            const std::vector<Claim> &Claims) {
  Verdict Result;
  acquireFor(Next);
  for (const Claim &Each : Claims)
    if (!isTrue(Next.Thread, Each))
      Result.FalseClaim = Each;
  for (const Touch &What : Next.Touches)
    record(Next, What, Result);
  releaseFor(Next);
  return Result;
}

void Oracle::explain(std::ostream &Out, unsigned Offset, unsigned By) const {
  constexpr std::array Kinds = {"read",         "write",      "atomic read",
                                "atomic write", "allocation", "free"};
  unsigned Left = 16;
  for (size_t I = Accesses.size(); I-- && Left;) {
    const auto &[What, Thread, Time] = Accesses[I];
    if (Offset - What.Offset >= What.Size)
      continue;
    --Left;
    Out << "  " << Kinds[static_cast<unsigned>(What.Kind)] << " of "
        << What.Size << " at " << What.Offset << " by thread " << Thread
        << ", code " << What.Code
        << (Time > Threads[By].Now[Thread] ? ", unordered" : "")
        << (I < Bytes[Offset].Born ? ", void" : "") << '\n';
  }
}

} // namespace racewindow::test
