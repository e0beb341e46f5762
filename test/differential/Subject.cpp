#include "Subject.h"

#include "abi/Hooks.h"
#include "detect/CallAccess.h"
#include "detect/Gates.h"
#include "detect/Miss.h"
#include "detect/Observer.h"
#include "detect/Races.h"
#include "detect/Sync.h"

namespace racewindow::test {
namespace {

using Type = Step::Type;

struct SiteData {
  abi::Site Site;
  abi::SiteMember Members[4];
};

alignas(PageSize) char Memory[MemorySize];
char Code[256];
char Locks[LockCount];
SiteData Sites[32];
abi::AtomicSite AtomicSites[sizeof Code];
Thread *Threads[ThreadCount];
std::vector<Claim> Claims;
Coverage Reached;

Pc pcOf(const Touch &What) { return addressOf(&Code[What.Code]); }

/// \p Site is followed by room for its members.
void defineSite(abi::Site &Site, const std::vector<Touch> &Shape) {
  auto *Members = reinterpret_cast<abi::SiteMember *>(&Site + 1);
  unsigned Span = 0;
  for (const Touch &Each : Shape) {
    abi::SiteMember &Member = Members[Site.MemberCount++];
    Member = {static_cast<int32_t>(pcOf(Each) - addressOf(&Member.PcOffset)),
              static_cast<uint8_t>(Each.Offset),
              static_cast<uint8_t>(Each.Size), isWrite(Each.Kind),
              isAtomic(Each.Kind)};
    Span = std::max(Span, Each.Offset + Each.Size);
  }
  Site.Word = abi::ColdSiteWord;
  Site.Limit = abi::siteLimit(Span);
}

/// What the pass emits, as abi/Abi.h has it.
void runSite(const Step &Next) {
  abi::Site &Site = Sites[Next.Other].Site;
  const Address At = addressOf(&Memory[Next.Base]);
  const bool Writes = std::ranges::any_of(
      Next.Touches, [](const Touch &Each) { return isWrite(Each.Kind); });
  const uint64_t Word = logWord(At, 0) + Site.Word;
  append(*__racewindow_state, Word);
  const uint64_t Key = touchGate(*__racewindow_state, At, Writes);
  Reached.OnSharedPages += granulesBehind(*__racewindow_state, At) != nullptr;
  if (Word - Key < Site.Limit)
    ++Reached.ThroughGates;
  else
    handleMiss(At, Site);
}

void runCall(Thread &T, const Touch &What) {
  const Address At = addressOf(&Memory[What.Offset]);
  if (What.Kind == AccessKind::Allocate)
    noteAllocation(T, pcOf(What), At, What.Size);
  else if (What.Kind == AccessKind::Free)
    noteFree(T, pcOf(What), At, What.Size);
  else if (!isAtomic(What.Kind) && What.Code % 2)
    checkPlain(pcOf(What), &Memory[What.Offset], What.Size, What.Kind);
  else
    checkAccess(T, pcOf(What), At, What.Size, What.Kind);
}

/// The hooks name cold code by their own return address, so until it is hot an
/// instruction takes the path of libraries. Half of them never leave that.
void runAtomic(const Step &Next) {
  using Operation = AtomicOperation::Type;
  const Touch &What = Next.Touches[0];
  const abi::AtomicInfo Info = {static_cast<uint8_t>(What.Size), Next.Order,
                                Next.Order, abi::Update::Add};
  void *At = &Memory[What.Offset];
  const Operation Is = Next.IsUpdate        ? Operation::Update
                       : isWrite(What.Kind) ? Operation::Store
                                            : Operation::Load;
  abi::AtomicSite &Site = AtomicSites[What.Code];
  if (!Site.Header.MemberCount && What.Code % 2 && isHotCall(pcOf(What))) {
    defineSite(Site.Header, {{What.Code, 0, What.Size, What.Kind}});
    turnHot(Site.Header);
  }
  Site.Info = Info;
  Reached.HotAtomics += Site.Header.MemberCount;
  if (!Site.Header.MemberCount)
    performAtomic({Is, Info, pcOf(What), addressOf(At), 1, 0});
  else if (Is == Operation::Update)
    __racewindow_atomic_update(At, &Site, 1);
  else if (Is == Operation::Store)
    __racewindow_atomic_store(At, &Site, 1);
  else
    __racewindow_atomic_load(At, &Site);
}

} // namespace

void startSubject(const Tuning &Settings) {
  Tuned = Settings;
  Callbacks.OnUnknownThread = [] {
    switchToThread(createThread(nullptr, EmptyChain));
  };
  const RuntimeScope Scope;
  for (Thread *&Each : Threads)
    Each = &createThread(&Scope.thread(), EmptyChain);
  for (size_t I = 0; I < shapes().size(); ++I)
    defineSite(Sites[I].Site, shapes()[I]);
}

void ageSubject(uint64_t Position, uint64_t Now) {
  const RuntimeScope Scope;
  for (Thread *Each : Threads) {
    startLap(*Each->Home->Log, roundUp(Position, Each->Home->Log->RingWords));
    advanceTime(*Each, Now);
  }
}

std::vector<Claim> runOnSubject(const Step &Next) {
  Thread &T = *Threads[Next.Thread];
  switchToThread(T);
  switch (Next.Is) {
  case Type::Site:
    runSite(Next);
    break;
  case Type::Call:
    runCall(T, Next.Touches[0]);
    break;
  case Type::Forget:
    forgetMemory(T, addressOf(&Memory[Next.Touches[0].Offset]),
                 Next.Touches[0].Size);
    break;
  case Type::Atomic:
    runAtomic(Next);
    break;
  case Type::Fence:
    __racewindow_fence(static_cast<uint32_t>(Next.Order));
    break;
  case Type::Acquire:
    acquire(T, addressOf(&Locks[Next.Other]));
    break;
  case Type::Release:
    release(T, addressOf(&Locks[Next.Other]));
    break;
  case Type::Replace:
    joinThread(T, *Threads[Next.Other]);
    retireThread(*Threads[Next.Other]);
    Threads[Next.Other] = &createThread(&T, EmptyChain);
    break;
  }
  return std::exchange(Claims, {});
}

Coverage subjectCoverage() { return Reached; }

} // namespace racewindow::test

namespace racewindow {

void reportRaces(Thread &T, const Record & /*Current*/,
                 const AccessInfo &Access) {
  using namespace test;
  const auto OffsetOf = [](Address At, const char *In) {
    return static_cast<unsigned>(At - addressOf(In));
  };
  for (const PendingRace &Race : T.Home->Races) {
    Claims.push_back({{0, OffsetOf(Access.At, Memory),
                       static_cast<unsigned>(Access.Size), Access.Kind},
                      OffsetOf(Race.At, Memory),
                      OffsetOf(chainHead(Race.Earlier.stack()), Code),
                      Race.Earlier.kind()});
    Reached.RecalledRaces += Race.Earlier.isRecalled();
  }
  T.Home->Races.clear();
}

void unmarkBenign(Address /*At*/, size_t /*Size*/) {}

} // namespace racewindow
