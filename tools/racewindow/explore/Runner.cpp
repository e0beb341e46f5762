#include "explore/Runner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <csignal>
#include <poll.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace racewindow::tool {

static volatile sig_atomic_t LastInterruption;
static volatile sig_atomic_t IsInterrupted;

static void noteSignal(int Number) {
  if (Number != SIGCHLD) {
    LastInterruption = Number;
    IsInterrupted = true;
  }
}

// These stay blocked except inside ppoll, so that none slips in just before it.
static void catchSignals() {
  sigset_t Caught;
  sigemptyset(&Caught);
  struct sigaction Action = {};
  Action.sa_handler = noteSignal;
  for (const int Number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction Before = {};
    sigaction(Number, nullptr, &Before);
    if (Number == SIGHUP && Before.sa_handler == SIG_IGN)
      continue;
    sigaction(Number, &Action, nullptr);
    sigaddset(&Caught, Number);
  }
  sigprocmask(SIG_BLOCK, &Caught, nullptr);
}

int Runner::interruption() { return LastInterruption; }

void Runner::acknowledgeInterruption() { IsInterrupted = false; }

Runner::Runner(const Target &ToRun, unsigned Jobs, Visibility How)
    : Program(ToRun), Mode(How), Slots(Jobs) {
  catchSignals();
}

size_t Runner::busyCount() const {
  return count_if(Slots, [](const Slot &Each) { return Each.isBusy(); });
}

Error Runner::start(Trial Next) {
  Slot &Free = *find_if(Slots, [](const Slot &Each) { return !Each.isBusy(); });
  if (!Free.Hand)
    if (Error Bad = Worker::create(Program, Mode).moveInto(Free.Hand))
      return Bad;
  Free.Guard.reset();
  return Free.Hand->start(std::move(Next));
}

static void sleep(MutableArrayRef<pollfd> Sockets, long Nanoseconds) {
  const timespec Timeout = {0, Nanoseconds};
  sigset_t None;
  sigemptyset(&None);
  ppoll(Sockets.data(), Sockets.size(), &Timeout, &None);
}

Expected<std::optional<Run>> Runner::wait(Clock::time_point Deadline) {
  const bool IsDebugged = Mode == Visibility::Debugged;
  for (;;) {
    const Clock::time_point Now = Clock::now();
    if (Now >= Deadline || (IsInterrupted && !IsDebugged))
      return std::nullopt;
    if (Now >= NextWatch && !IsDebugged) {
      NextWatch = Now + 100ms;
      // Runs that end at once would otherwise keep signals out for good.
      sleep({}, 0);
      if (Error Bad = watch(/*IsLastChance=*/false))
        return Bad;
      continue;
    }
    SmallVector<pollfd> Sockets;
    for (Slot &Each : Slots) {
      if (!Each.isBusy())
        continue;
      Expected<std::optional<Run>> Ended = Each.Hand->collect();
      Sockets.push_back({Each.Hand->socket(), POLLIN, 0});
      if (Ended && !*Ended)
        continue;
      // The others are asked first next time.
      std::rotate(Slots.data(), &Each + 1, Slots.data() + Slots.size());
      return Ended;
    }
    constexpr long Tick = 50'000'000;
    sleep(Sockets, Tick);
  }
}

Expected<std::optional<Run>> Runner::runOne(Trial Only,
                                            Clock::time_point Deadline) {
  if (Error Bad = start(std::move(Only)))
    return Bad;
  Expected<std::optional<Run>> Ended = wait(Deadline);
  abandon();
  return Ended;
}

Error Runner::watch(bool IsLastChance) {
  for (Slot &Each : Slots)
    if (Each.isBusy())
      if (Error Bad = Each.Guard.check(*Each.Hand, IsLastChance))
        return Bad;
  return Error::success();
}

void Runner::abandon() {
  for (Slot &Each : Slots)
    if (Each.isBusy())
      Each.Hand->stop();
}

} // namespace racewindow::tool
