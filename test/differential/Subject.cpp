#include "Subject.h"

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
Thread *Threads[ThreadCount];
std::vector<Claim> Claims;
Coverage Reached;

Pc pcOf(const Touch &What) { return addressOf(&Code[What.Code]); }

void defineSite(SiteData &Data, const std::vector<Touch> &Shape) {
  unsigned Span = 0;
  for (const Touch &Each : Shape) {
    abi::SiteMember &Member = Data.Members[Data.Site.MemberCount++];
    Member = {static_cast<int32_t>(pcOf(Each) - addressOf(&Member.PcOffset)),
              static_cast<uint8_t>(Each.Offset),
              static_cast<uint8_t>(Each.Size), isWrite(Each.Kind), 0};
    Span = std::max(Span, Each.Offset + Each.Size);
  }
  Data.Site.Word = abi::ColdSiteWord;
  Data.Site.Limit = abi::siteLimit(Span);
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
    racewindowHandleMiss(At, Site);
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

void runAtomic(const Step &Next) {
  using Operation = AtomicOperation::Type;
  AtomicOperation Op = {Operation::Fence,
                        {8, Next.Order, Next.Order, abi::Update::Add},
                        0,
                        0,
                        1,
                        0};
  if (Next.Is == Type::Atomic) {
    const Touch &What = Next.Touches[0];
    Op.Is = isWrite(What.Kind) ? Operation::Store : Operation::Load;
    if (Next.IsUpdate)
      Op.Is = Operation::Update;
    Op.Site = pcOf(What);
    Op.At = addressOf(&Memory[What.Offset]);
  }
  performAtomic(Op);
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
    defineSite(Sites[I], shapes()[I]);
}

void ageSubject(uint64_t Position, uint64_t Now) {
  constexpr uint32_t NearLimit = UINT32_MAX - 9;
  const RuntimeScope Scope;
  for (Thread *Each : Threads) {
    Each->Home->Log->Position = Position;
    advanceTime(*Each, Now);
  }
  for (const char &Lock : Locks)
    syncAt(addressOf(&Lock)).Sequence = NearLimit;
  forEachPiece(addressOf(Memory), MemorySize, [](Address At, size_t) {
    LockedPage(At).syncs().Version = NearLimit;
  });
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
  case Type::Fence:
    runAtomic(Next);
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
