#include "locks/LockState.h"

#include "locks/OrderGraph.h"

namespace racewindow {

uint32_t LostHolds;

static uint64_t nextId() {
  static uint64_t Count;
  return scatter(scatter(__atomic_add_fetch(&Count, 1, __ATOMIC_RELAXED)));
}

LockState::LockState(Address Name) : Extension(Name), Id(nextId()) {}

LockState::~LockState() {
  if (Reads)
    destroy(Reads);
}

void LockState::disown() {
  if (!loadShared(Owner))
    return;
  hold();
  storeShared(Owner, nullptr);
  __atomic_add_fetch(&LostHolds, 1, __ATOMIC_RELEASE);
}

void LockState::stopTracking() {
  storeShared(IsUntracked, true);
  if (loadShared(ReaderCount))
    __atomic_add_fetch(&LostHolds, 1, __ATOMIC_RELEASE);
}

void LockState::onDisposal() {
  disown();
  stopTracking();
  if (Node)
    removeFromOrderGraph(*this);
}

} // namespace racewindow
