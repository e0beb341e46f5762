#include "schedule/Waiters.h"

#include "schedule/Task.h"

namespace racewindow {

static bool waitsOn(const Task &Each, Address Object, uint32_t Bits) {
  return Each.WaitsOn == Object && (Each.WaitBits & Bits);
}

void joinWaiters(Address Object, uint32_t Bits) {
  ThisTask->WaitsOn = Object;
  ThisTask->WaitBits = Bits;
}

void leaveWaiters() { joinWaiters(0, 0); }

WaitResult awaitWakeUp(const Wait &Given) {
  Wait Next = Given;
  Next.Context = ThisTask;
  Next.IsReady = [](const void *Waiter) {
    return !static_cast<const Task *>(Waiter)->WaitsOn;
  };
  const WaitResult Result = await(Next);
  if (Result != WaitResult::Disturbed)
    leaveWaiters();
  return Result;
}

uint32_t countWaiters(Address Object, uint32_t Bits) {
  return std::ranges::count_if(liveTasks(), [&](const Task *Each) {
    return waitsOn(*Each, Object, Bits);
  });
}

uint32_t wakeWaiters(Address Object, uint32_t Most, uint32_t Bits,
                     Address MoveTo) {
  const uint32_t Waiting = countWaiters(Object, Bits);
  const uint32_t Taken = std::min(Most, Waiting);
  for (uint32_t I = 0; I < Taken && Object != MoveTo; ++I) {
    uint32_t Skip = Taken < Waiting ? chooseValue(Waiting - I) : 0;
    for (Task *Each : liveTasks()) {
      if (waitsOn(*Each, Object, Bits) && !Skip--) {
        Each->WaitsOn = MoveTo;
        break;
      }
    }
    noteEffect();
  }
  return Taken;
}

} // namespace racewindow
