// OpenMP's constructs order what the specification says, with no option set.
// With more than four threads, libomp reduces inside a barrier.
// REQUIRES: openmp
// RUN: %rwcc -g -O1 -fopenmp -fopenmp-version=51 %s -o %t
// RUN: env OMP_NUM_THREADS=3 %t 2>&1 | count 0
// RUN: env OMP_NUM_THREADS=5 %t worksharing 2>&1 | count 0
// RUN: %exits 66 %t races 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
// RUN: %exits 66 %t deadlock 2>&1 | FileCheck %s --check-prefix=DEADLOCK
#include "turns.h"

#include <assert.h>
#include <omp.h>
#include <string.h>

enum { Size = 80 };
int Cells[Size], Grid[20][20], Count;

static void worksharing(void) {
  long Sum = 0;
  double Largest = 0;
#pragma omp parallel
  for (int Round = 0; Round < 2; ++Round) {
    int Copied;
#pragma omp for schedule(dynamic)
    for (int I = 0; I < Size; ++I)
      Cells[I] = I;
#pragma omp for reduction(+ : Sum) reduction(max : Largest)
    for (int I = 0; I < Size; ++I) {
      Sum += Cells[Size - 1 - I];
      Largest = Largest < I ? I : Largest;
    }
    assert(Sum == (Round + 1) * Size * (Size - 1) / 2 && Largest == Size - 1);
#pragma omp single copyprivate(Copied)
    Copied = Cells[7];
    assert(Copied == 7);
#pragma omp for ordered schedule(static, 1)
    for (int I = 0; I < Size; ++I) {
#pragma omp ordered
      ++Count;
    }
#pragma omp for ordered(2) schedule(static, 1)
    for (int I = 1; I < 20; ++I)
      for (int J = 1; J < 20; ++J) {
#pragma omp ordered depend(sink : I - 1, J) depend(sink : I, J - 1)
        Grid[I][J] = Grid[I - 1][J] ^ Grid[I][J - 1] ^ 1;
#pragma omp ordered depend(source)
      }
  }
}

static void locks(void) {
  omp_lock_t Plain;
  omp_nest_lock_t Nested;
  omp_init_lock(&Plain);
  omp_init_nest_lock(&Nested);
#pragma omp parallel for
  for (int I = 0; I < Size; ++I) {
#pragma omp critical
    ++Cells[0];
    if (I % 2 || !omp_test_lock(&Plain))
      omp_set_lock(&Plain);
    ++Cells[1];
    omp_unset_lock(&Plain);
    omp_set_nest_lock(&Nested);
    omp_set_nest_lock(&Nested);
    omp_unset_nest_lock(&Nested);
    ++Cells[2];
    omp_unset_nest_lock(&Nested);
  }
}

static void oppositeOrdersAcrossBarrier(void) {
  omp_lock_t Pair[2];
  omp_init_lock(&Pair[0]);
  omp_init_lock(&Pair[1]);
#pragma omp parallel num_threads(2)
  for (int Turn = 0; Turn < 2; ++Turn) {
    if (omp_get_thread_num() == Turn) {
      omp_set_lock(&Pair[Turn]);
      omp_set_lock(&Pair[!Turn]);
      omp_unset_lock(&Pair[0]);
      omp_unset_lock(&Pair[1]);
    }
#pragma omp barrier
  }
}

static int fibonacci(int N) {
  if (N < 2)
    return N;
  int A, B;
#pragma omp task shared(A)
  A = fibonacci(N - 1);
#pragma omp task shared(B) if (N % 3)
  B = fibonacci(N - 2);
#pragma omp taskwait
  return A + B;
}

static void tasks(void) {
#pragma omp parallel
#pragma omp single
  for (int Round = 0; Round < 5; ++Round) {
    assert(fibonacci(14) == 377);
    long Sum = 0;
    int Offsets[3] = {0, 1, 2};
#pragma omp taskloop num_tasks(Size) firstprivate(Offsets) reduction(+ : Sum)
    for (int I = 0; I < Size; ++I)
      Sum += Cells[I] = Offsets[I % 3]++;
    assert(Sum == 79);
#pragma omp taskgroup
    for (int I = 0; I < Size; ++I) {
#pragma omp task untied
      {
        Cells[I] = 1;
#pragma omp task
        Cells[I] = 0;
      }
    }
    assert(!Cells[Size - 1]);
  }
}

static void dependences(void) {
#pragma omp parallel
#pragma omp single
  for (int I = 1; I < Size / 2; ++I) {
#pragma omp task depend(out : Count)
    Count = I;
#pragma omp task depend(in : Count)
    Cells[I] = Count;
#pragma omp task depend(in : Count) depend(mutexinoutset : Grid)
    Grid[0][0] += Count;
#pragma omp task depend(inoutset : Count)
    ++Count;
#pragma omp task depend(inout : omp_all_memory)
    Grid[0][0] = Cells[I];
    if (I % 8 == 0) {
#pragma omp taskwait depend(in : Count)
      assert(Count == I + 1);
    }
  }
}

static void detachedTasks(void) {
#pragma omp parallel
#pragma omp single
  for (int I = 0; I < 20; ++I) {
    omp_event_handle_t Event;
#pragma omp task detach(Event) depend(out : Count)
    Cells[0] = I;
#pragma omp task
    {
      Cells[1] = I;
      omp_fulfill_event(Event);
    }
#pragma omp task depend(in : Count)
    assert(Cells[0] == Cells[1]);
#pragma omp taskwait
  }
}

static void nesting(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel for num_threads(2)
  for (int I = 0; I < 4; ++I) {
    Grid[I][0] = I;
#pragma omp parallel for num_threads(2) if (I)
    for (int J = 1; J < 20; ++J)
      Grid[I][J] = Grid[I][0];
    assert(Grid[I][19] == I);
  }
#pragma omp teams distribute parallel for num_teams(2)
  for (int I = 0; I < Size; ++I)
    Cells[I] = Grid[3][I % 20];
  assert(Cells[Size - 1] == 3);
}

static void handOver(int *Payload, int Flushes) {
  int Ready = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num()) {
    *Payload = 1;
    if (Flushes) {
#pragma omp flush
    }
#pragma omp atomic write
    Ready = 1;
  } else {
    for (int Seen = 0; !Seen; sched_yield()) {
#pragma omp atomic read
      Seen = Ready;
    }
#pragma omp flush
    ++*Payload;
  }
}

static volatile char *allocate(int Way) {
  const omp_allocator_handle_t From = omp_default_mem_alloc;
  if (Way == 0)
    return omp_alloc(64, From);
  if (Way == 1)
    return omp_aligned_alloc(8, 64, From);
  if (Way == 2)
    return omp_calloc(8, 8, From);
  return Way == 3 ? omp_aligned_calloc(8, 8, 8, From)
                  : omp_realloc(NULL, 64, From, From);
}

// A block that another thread frees goes back to the one that allocated it.
static void recycledBlocks(void) {
  volatile char *Block;
  const int Start = CurrentTurn;
#pragma omp parallel num_threads(2)
  for (int Way = 0; Way < 5; ++Way) {
    if (!omp_get_thread_num())
      Block = allocate(Way);
#pragma omp barrier
    if (omp_get_thread_num()) {
      Block[40] = 1;
      omp_free((void *)Block, omp_default_mem_alloc);
      pass_turn();
    } else {
      await_turn(Start + Way + 1);
      allocate(Way)[40] = 2;
    }
#pragma omp barrier
  }
}

int Unflushed, AfterNowait, UnderOtherName, BetweenReaders;

static void races(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp for nowait
    for (int I = 0; I < 2; ++I) {
      await_turn(I);
      // CHECK: data race on 'AfterNowait'
      // CHECK: SUMMARY
      ++AfterNowait;
      pass_turn();
    }
#pragma omp barrier
    await_turn(2 + omp_get_thread_num());
    // CHECK: data race on 'UnderOtherName'
    // CHECK: SUMMARY
    if (omp_get_thread_num()) {
#pragma omp critical(one)
      ++UnderOtherName;
    } else {
#pragma omp critical(other)
      ++UnderOtherName;
    }
    pass_turn();
#pragma omp barrier
#pragma omp single
    for (int I = 0; I < 2; ++I) {
      // CHECK: data race on 'BetweenReaders'
      // CHECK: SUMMARY
#pragma omp task depend(in : BetweenReaders)
      {
        pass_turn();
        await_turn(6 + I);
        ++BetweenReaders;
        pass_turn();
      }
    }
  }
  // CHECK: data race on 'Unflushed'
  // CHECK: SUMMARY
  handOver(&Unflushed, 0);
}

// DEADLOCK: SUMMARY: RaceWindow: deadlock
static void deadlock(void) {
  omp_lock_t Pair[2];
  omp_init_lock(&Pair[0]);
  omp_init_lock(&Pair[1]);
#pragma omp parallel num_threads(2)
  {
    omp_set_lock(&Pair[omp_get_thread_num()]);
#pragma omp barrier
    omp_set_lock(&Pair[!omp_get_thread_num()]);
  }
}

int main(int WordCount, char **Words) {
  if (WordCount > 1) {
    if (!strcmp(Words[1], "worksharing"))
      worksharing();
    else if (!strcmp(Words[1], "races"))
      races();
    else
      deadlock();
    return 0;
  }
  worksharing();
  locks();
  oppositeOrdersAcrossBarrier();
  tasks();
  dependences();
  detachedTasks();
  nesting();
  handOver(&Count, 1);
  recycledBlocks();
}
