// Objects, locks, threads and processes come and go under hot code, and nothing
// that the old ones did is held against the new.
// RUN: %rwcxx -g -O2 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %eager %t 2>&1 | count 0
// RUN: %tiny %t 2>&1 | count 0
// RUN: %exits 66 %t sharedPointersRacy 2>&1 | FileCheck %s
#include "Inputs/team.h"

#include <csignal>
#include <memory>
#include <mutex>
#include <semaphore.h>
#include <sys/mman.h>

namespace {

struct Account {
  std::mutex Lock;
  long Balance = 0;
};

// CHECK: RaceWindow: data race
// CHECK-COUNT-2: #0 {{.*}}deposit{{.*}}churn.cpp:[[@LINE+1]]
NOINLINE void deposit(long &Balance) { ++Balance; }

void tradeAccounts(int Id) {
  static std::mutex TableLock;
  static std::shared_ptr<Account> Table[8];
  const auto Take = [](unsigned Index, bool Replaces) {
    const std::scoped_lock Hold(TableLock);
    if (Replaces || !Table[Index])
      Table[Index] = std::make_shared<Account>();
    return Table[Index];
  };
  uint64_t Random = Id;
  for (int I = 0; I < Rounds / 2; ++I) {
    const auto Held = Take(randomBelow(&Random, 8), I % 4 == 0);
    const std::scoped_lock Hold(Held->Lock);
    deposit(Held->Balance);
  }
  meet();
  const auto Last = Take(0, false);
  meet();
  await_turn(Id);
  if (IsRacy || Id == 0)
    deposit(Last->Balance);
  pass_turn();
}

void remapPages(int Id) {
  constexpr size_t Count = 1024;
  for (int I = 0; I < 100; ++I) {
    auto *Words = static_cast<long *>(mmap(nullptr, Count * sizeof(long),
                                           PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (size_t At = Id; At < Count; At += 3)
      deposit(Words[At]);
    munmap(Words, Count * sizeof(long));
  }
}

// Each short thread inherits the stack, the log and the slot of an earlier one,
// and has one word among those of other teams' threads.
long Tallies[TeamSize];
sem_t Done[TeamSize];

void *tally(void *Id) {
  long Local = 0;
  for (int I = 0; I < 500; ++I) {
    deposit(Local);
    deposit(Tallies[reinterpret_cast<intptr_t>(Id)]);
  }
  sem_post(&Done[reinterpret_cast<intptr_t>(Id)]);
  return nullptr;
}

void startShortThreads(int Id) {
  sem_init(&Done[Id], 0, 0);
  for (int I = 0; I < 40; ++I) {
    const pthread_t Short = spawn(tally, reinterpret_cast<void *>(Id));
    if (I % 2)
      join(Short);
    else
      pthread_detach(Short);
    while (sem_wait(&Done[Id]))
      assert(errno == EINTR);
  }
}

void allocateAndCount(int Id) {
  for (int I = 0; I < Rounds / 20; ++I) {
    const auto Fresh = std::make_unique<long>();
    deposit(*Fresh);
    deposit(Tallies[Id]);
  }
}

void forkAmidWork(int Id) {
  for (int I = 0; I < 10; ++I) {
    const pid_t Child = Id == 0 && I % 2 ? fork() : -1;
    allocateAndCount(Id);
    if (Child == 0)
      _exit(0);
    assert(Child < 0 || statusOf(Child) == 0);
  }
}

// The handler releases, so time moves in the middle of the interrupted code.
void countSignal(int /*Signal*/) {
  static long Count;
  __atomic_fetch_add(&Count, 1, __ATOMIC_RELEASE);
}

void signalAmidWork(int Id) {
  static pthread_t Members[TeamSize];
  Members[Id] = pthread_self();
  signal(SIGUSR1, countSignal);
  meet();
  for (int I = 0; I < 20; ++I) {
    pthread_kill(Members[(Id + I) % TeamSize], SIGUSR1);
    allocateAndCount(Id);
  }
  meet();
}

} // namespace

TWINS(sharedPointers, tradeAccounts)
QUIET(mappings) { runTeam(remapPages); }
QUIET(shortThreads) { runTeam(startShortThreads); }
QUIET(forks) { runTeam(forkAmidWork); }
QUIET(signals) { runTeam(signalAmidWork); }
