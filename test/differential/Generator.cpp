#include "Generator.h"

#include <algorithm>

namespace racewindow::test {
namespace {

using abi::Order;
using Type = Step::Type;

constexpr AccessKind Read = AccessKind::Read;
constexpr AccessKind Write = AccessKind::Write;
constexpr unsigned ReadingShapes = 5;

/// Calls take their code from here up, several for each kind.
constexpr unsigned FirstCallCode = 32;

unsigned codeFor(AccessKind Kind, unsigned Variant) {
  return FirstCallCode + (static_cast<unsigned>(Kind) * 4) + Variant;
}

} // namespace

const std::vector<std::vector<Touch>> &shapes() {
  static const std::vector<std::vector<Touch>> Shapes = {
      {{1, 0, 1, Read}},
      {{2, 0, 4, Read}},
      {{3, 0, 8, Read}},
      {{4, 0, 32, Read}},
      {{5, 16, 8, Read}, {6, 0, 4, Read}},
      {{7, 0, 1, Write}},
      {{8, 0, 8, Write}},
      {{9, 0, 16, Write}},
      {{10, 0, 8, Read}, {11, 0, 8, Write}},
      {{12, 8, 4, Write}, {13, 0, 8, Read}, {14, 56, 8, Read}},
      {{15, 0, 4, Write}, {16, 8, 8, Read}, {17, 20, 12, Read}},
      {{18, 200, 55, Read}, {19, 0, 2, Write}},
  };
  return Shapes;
}

void Generator::startPhase() {
  Now.StepsLeft = pick({200, 1000, 4000});
  Now.Threads = 1 + below(ThreadCount);
  Now.SwitchOdds = pick({2, 10, 100, 500});
  Now.SyncOdds = pick({3, 20, 300});
  Now.WriteOdds = pick({2, 10, 1000});
  Now.LifetimeOdds = pick({15, 200, 5000});
  Now.AtomicOdds = pick({3, 30, 1000});
  if (!Now.Size || oneIn(2)) {
    Now.Size = pick({32, 128, 512, 6000});
    Now.Start = oneIn(3) ? abi::PageSize - 40 : below(MemorySize / 8) * 8;
  }
  Now.Stagger = pick({0, 0, 24, 256, 4096});
  // Often a barrier, so that the phase starts with all memory free to use.
  if (oneIn(3))
    return;
  for (const Type Is : {Type::Acquire, Type::Release})
    for (unsigned Each = 0; Each < ThreadCount; ++Each)
      Planned.push_back({.Is = Is, .Thread = Each, .Touches = {}});
}

unsigned Generator::place(unsigned Size) {
  const unsigned Offset = Now.Start + (Running * Now.Stagger) + below(Now.Size);
  const unsigned Aligned = oneIn(8) ? Offset : Offset / 8 * 8;
  return std::min(Aligned % MemorySize, MemorySize - Size);
}

Step Generator::synchronize() {
  Step Made;
  Made.Other = below(LockCount);
  Made.Is = oneIn(2) ? Type::Acquire : Type::Release;
  if (oneIn(6)) {
    Made.Is = Type::Fence;
    Made.Order = Order(pick({2, 3, 4}));
  } else if (oneIn(40)) {
    Made.Is = Type::Replace;
    Made.Other = (Running + 1 + below(ThreadCount - 1)) % ThreadCount;
  }
  return Made;
}

Step Generator::call(AccessKind Kind) {
  const unsigned Size = 1 + below(pick({16, 16, 64, 64, 400, 9000}));
  Step Made;
  Made.Is = Type::Call;
  Made.Touches = {{codeFor(Kind, below(4)), place(Size), Size, Kind}};
  // As from malloc, an object that starts a granule owns all of its last one.
  Touch &What = Made.Touches[0];
  if (Kind >= AccessKind::Allocate &&
      (What.Offset % 16 == 0 ||
       What.Offset % abi::PageSize + Size > abi::PageSize))
    What.Size += -(What.Offset + Size) % 16;
  return Made;
}

Step Generator::atomic() {
  const bool Writes = oneIn(3);
  const auto Kind = Writes ? AccessKind::AtomicWrite : AccessKind::AtomicRead;
  Step Made;
  Made.Is = Type::Atomic;
  Made.IsUpdate = Writes && oneIn(2);
  Made.Order =
      Order(Made.IsUpdate ? pick({0, 2, 3, 4}) : pick({0, Writes ? 3U : 2U}));
  Made.Touches = {{codeFor(Kind, below(4)), place(8) / 24 * 24, 8, Kind}};
  return Made;
}

Step Generator::site() {
  Step Made;
  Made.Other = oneIn(Now.WriteOdds)
                   ? ReadingShapes + below(shapes().size() - ReadingShapes)
                   : below(ReadingShapes);
  Made.Base = place(abi::MaxSiteSpan);
  Made.Touches = shapes()[Made.Other];
  for (Touch &Each : Made.Touches)
    Each.Offset += Made.Base;
  return Made;
}

Step Generator::propose() {
  if (oneIn(Now.SyncOdds))
    return synchronize();
  if (oneIn(Now.LifetimeOdds))
    return call(oneIn(8) ? AccessKind::Allocate : AccessKind::Free);
  if (oneIn(Now.AtomicOdds))
    return atomic();
  if (oneIn(10))
    return call(oneIn(Now.WriteOdds) ? Write : Read);
  return site();
}

Step Generator::next(const Oracle &Judge) {
  if (!Now.StepsLeft--)
    startPhase();
  if (!Planned.empty()) {
    Step Made = std::move(Planned.back());
    Planned.pop_back();
    return Made;
  }
  if (oneIn(Now.SwitchOdds)) {
    const unsigned Previous = std::exchange(Running, below(Now.Threads));
    // A hand-over, as under a lock.
    if (oneIn(2)) {
      Planned.push_back(
          {.Is = Type::Acquire, .Thread = Running, .Touches = {}});
      return {.Is = Type::Release, .Thread = Previous, .Touches = {}};
    }
  }
  Step Made;
  do {
    Made = propose();
    Made.Thread = Running;
  } while (Judge.wouldRace(Made) && !oneIn(150));
  if (Made.Is == Type::Call && Made.Touches[0].Kind == AccessKind::Free &&
      !oneIn(30)) {
    Step &Again = Planned.emplace_back(Made);
    Again.Is = oneIn(4) ? Type::Forget : Type::Call;
    Again.Thread = oneIn(3) ? below(ThreadCount) : Running;
    Again.Touches[0].Kind = AccessKind::Allocate;
    Again.Touches[0].Code = codeFor(AccessKind::Allocate, below(4));
  }
  return Made;
}

} // namespace racewindow::test
