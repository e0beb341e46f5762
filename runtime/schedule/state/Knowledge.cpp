#include "schedule/state/Knowledge.h"

#include "detect/SyncTable.h"
#include "locks/LockState.h"
#include "schedule/WeakMemory.h"

namespace racewindow {
namespace {

constinit Immortal<HashMap<bool>> SyncObjects;
constinit Immortal<HashMap<VectorClock>> LastClocks;

/// By address, thread and kind.
constinit Immortal<HashMap<Epoch>> LastAccesses;

void visitObject(Address At, ClockVisitor Visit) {
  if (const SyncObject *Object = findSync(At))
    Visit(mixHash(At, 0), Object->Clock.clock());
  if (const LockState *Lock = LockState::find(At)) {
    Visit(mixHash(At, UINT64_MAX), Lock->Writes.clock());
    if (Lock->Reads)
      Visit(mixHash(At, UINT64_MAX - 1), Lock->Reads->clock());
  }
}

} // namespace

const VectorClock &clockOf(const Task &Each) { return Each.Who->Self->Clock; }

void forEachClock(ClockVisitor Visit) {
  for (const Task *Each : liveTasks()) {
    const Thread &T = *Each->Who->Self;
    Visit(mixHash(Each->Id, 1), T.Clock);
    Visit(mixHash(Each->Id, 2), T.Observed);
    Visit(mixHash(Each->Id, 3), T.Fenced);
  }
  LastClocks->forEach([&](uint64_t Id, const VectorClock &Last) {
    Visit(mixHash(Id, 4), Last);
  });
  SyncObjects->forEach([&](Address At, bool) { visitObject(At, Visit); });
  forEachStoreClock(Visit);
}

void noteSyncObject(Address At) { (*SyncObjects)[At] = true; }

void noteSharedAccess(const Thread &T, const ObservedAccess &Access) {
  const uint64_t Who =
      (uint64_t{ThisTask->Id} << 8) | static_cast<uint8_t>(Access.Kind);
  (*LastAccesses)[mixHash(mixHash(Access.At, Access.Size), Who)] = T.Now;
}

void rememberLastClock(const Task &Ended, const Thread &T) {
  (*LastClocks)[Ended.Id].assign(T.Clock);
}

uint64_t hashOfKnowledge() {
  uint64_t Sum = 0;
  LastAccesses->forEach([&](uint64_t Key, Epoch When) {
    const auto Knows = [&](const Task *Each) {
      return clockOf(*Each).covers(When);
    };
    if (std::ranges::all_of(liveTasks(), Knows))
      return;
    Sum += Key;
    forEachClock([&](uint64_t Name, const VectorClock &Clock) {
      Sum += Clock.covers(When) ? mixHash(Key, Name) : 0;
    });
  });
  return Sum;
}

} // namespace racewindow
