// A report names both accesses, their locks, the memory and the thread.
// RUN: %rwcxx -g -O1 %s -o %t
// RUN: %exits 66 %t 2>&1 | FileCheck %s --strict-whitespace

// Holding the same lock on both sides is silent.
// RUN: %t same-lock 2>&1 | count 0
#include "turns.h"

#include <pthread.h>

namespace bank {
struct Account {
  long Number;
  int Balance;
};

pthread_mutex_t Ledger = PTHREAD_MUTEX_INITIALIZER;
pthread_rwlock_t Rates = PTHREAD_RWLOCK_INITIALIZER;

[[gnu::always_inline]] inline void credit(Account &To, int Amount) {
  To.Balance = Amount;
}

void *teller(void *To) {
  pthread_setname_np(pthread_self(), "teller");
  pthread_mutex_lock(&Ledger);
  pthread_rwlock_rdlock(&Rates);
  credit(*static_cast<Account *>(To), 5);
  pthread_rwlock_unlock(&Rates);
  pthread_mutex_unlock(&Ledger);
  pass_turn();
  return nullptr;
}
} // namespace bank

int main(int Count, char **) {
  auto *Mine = new bank::Account();
  pthread_t Teller;
  pthread_create(&Teller, nullptr, bank::teller, Mine);
  await_turn(1);
  if (Count > 1)
    pthread_mutex_lock(&bank::Ledger);
  const int Seen = Mine->Balance;
  pthread_join(Teller, nullptr);
  return Seen != 5;
}

// CHECK:      RaceWindow: data race (pid {{[0-9]+}})
// CHECK-EMPTY:
// CHECK-NEXT:   Read of 4 bytes at [[AT:0x[0-9a-f]+]] by the main thread, holding no lock:
// CHECK-NEXT:     #0 main {{.*}}contents.cpp:43:26
// CHECK-NEXT:     | const int Seen = Mine->Balance;
// CHECK-NEXT:     |                        ^
// CHECK-EMPTY:
// CHECK-NEXT:   Earlier write of 4 bytes at [[AT]] by thread 1 "teller", holding 'bank::Ledger' and 'bank::Rates' (for reading):
// CHECK-NEXT:     #0 bank::credit(bank::Account&, int) {{.*}}contents.cpp:21:14
// CHECK-NEXT:     | To.Balance = Amount;
// CHECK-NEXT:     |            ^
// CHECK-NEXT:     #1 bank::teller(void*) {{.*}}contents.cpp:28:3
// CHECK-EMPTY:
// CHECK-NEXT:   Location: heap block of 16 bytes at {{.*}}, at offset 8, allocated by the main thread:
// CHECK-NEXT:     #0 main {{.*}}contents.cpp:37:
// CHECK-EMPTY:
// CHECK-NEXT:   Thread 1 "teller" was created by the main thread:
// CHECK-NEXT:     #0 main {{.*}}contents.cpp:39:
// CHECK-EMPTY:
// CHECK-NEXT: SUMMARY: RaceWindow: data race {{.*}}contents.cpp:21 in bank::credit(bank::Account&, int)
// CHECK-NOT:  {{.}}
