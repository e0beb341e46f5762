// A suppression can name the library function that made the access, however the
// program calls it.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %rwcc -g %s -o plt && %rwcc -g %s -o got -fno-plt
// RUN: %rwcc -g %s -o fixed -no-pie -fcf-protection -Wl,-z,ibtplt
// RUN: printf 'race:^memset$\nrace_top:^getcwd$\nmutex:pthread_mutex_unlock' > all
// RUN: env TSAN_OPTIONS=suppressions=all ./plt
// RUN: env TSAN_OPTIONS=suppressions=all ./got
// RUN: env TSAN_OPTIONS=suppressions=all ./fixed

// RUN: echo 'race:^memset$' > one
// RUN: env TSAN_OPTIONS=suppressions=one %exits 66 ./plt 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=SUMMARY
// CHECK: SUMMARY: RaceWindow: data race {{.*}} in locate
// CHECK: SUMMARY: RaceWindow: mutex misuse {{.*}} in main
#include "Inputs/race.h"

#include <string.h>
#include <unistd.h>

char Table[1000], Folder[4096];
pthread_mutex_t Unheld = PTHREAD_MUTEX_INITIALIZER;

static void wipe(void) { memset(Table, 0, sizeof Table); }
static void locate(void) { getcwd(Folder, sizeof Folder); }

int main(void) {
  race(wipe, wipe);
  race(locate, locate);
  pthread_mutex_unlock(&Unheld);
}
