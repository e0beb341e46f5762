// Threads that really run at the same time, for long enough to turn hot.
#ifndef RACEWINDOW_TEST_TEAM_H
#define RACEWINDOW_TEST_TEAM_H

// NOLINTBEGIN(modernize-use-nullptr, modernize-loop-convert): it is C.
#include "../../sync/Inputs/scenario.h"

#include <stdint.h>

#define NOINLINE __attribute__((noinline, disable_tail_calls))

enum { TeamSize = 4, Rounds = 20000 };

static pthread_barrier_t TeamBarrier;
static void (*TeamWork)(int Id);

static inline void meet(void) { pthread_barrier_wait(&TeamBarrier); }

static inline void *runMember(void *Id) {
  meet();
  TeamWork((int)(intptr_t)Id);
  return NULL;
}

static inline void runTeam(void (*Work)(int Id)) {
  TeamWork = Work;
  pthread_barrier_init(&TeamBarrier, NULL, TeamSize);
  pthread_t Members[TeamSize];
  for (intptr_t Id = 0; Id < TeamSize; ++Id)
    Members[Id] = spawn(runMember, (void *)Id);
  for (int Id = 0; Id < TeamSize; ++Id)
    join(Members[Id]);
}

static inline unsigned randomBelow(uint64_t *State, unsigned Limit) {
  *State = *State * 6364136223846793005U + 1442695040888963407U;
  return (unsigned)(*State >> 33) % Limit;
}

// Defines a scenario that must stay silent, and a racy one, NameRacy, in which
// IsRacy is set.
static int IsRacy;
#define TWINS(Name, Work)                                                      \
  QUIET(Name) { runTeam(Work); }                                               \
  SCENARIO(Name##Racy) { IsRacy = 1, runTeam(Work); }

// NOLINTEND(modernize-use-nullptr, modernize-loop-convert)

#endif
