#include "schedule/AccessLog.h"

#include "schedule/Answer.h"
#include "schedule/Peek.h"
#include "schedule/Session.h"
#include "schedule/Sites.h"
#include "schedule/Task.h"

namespace racewindow {
namespace {

uint32_t FirstIncompleteWrite;
uint64_t RecentlyLogged[1024];

} // namespace

void logAccess(Pc Site, Address At, size_t Size, AccessKind Kind) {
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
                         ThisTask->Id,
                         decisionCount(),
                         Kind,
                         ThisTask->Block.contains(At)};
  session().Outcome.IsPruned |= !session().Accesses.push(New);
}

void logFree(Address At, size_t Size) {
  completeLoggedWrites();
  if (plan().LogsAccesses)
    session().Accesses.push(
        {0, At, 0, static_cast<uint32_t>(std::min<size_t>(Size, UINT32_MAX)),
         ThisTask->Id, decisionCount(), AccessKind::Free, false});
}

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

} // namespace racewindow
