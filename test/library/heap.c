// Small blocks come from the runtime's own heap, which keeps blocks apart that
// threads share differently, and otherwise behaves like any malloc.
// RUN: %rwcc -O1 -g -w -fno-builtin %s -o %t
// RUN: %t separates
// RUN: %t aligns
// RUN: %t churns
// RUN: %t crowds
// RUN: sh -c 'ulimit -v 1000000; %t recycles'
// RUN: %exits 66 %t frees-twice 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not --crash %t frees-inside 2>&1 | FileCheck %s --check-prefix=INSIDE
// RUN: %clang -shared -fPIC -DPLUGIN %s -o %t.so && %t deep-binds %t.so
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef PLUGIN
void freeLibcsBlock(void) { free(strdup("text")); }
#else

static void *inThread(void *(*Routine)(void *), void *Argument) {
  pthread_t Other;
  pthread_create(&Other, NULL, Routine, Argument);
  pthread_join(Other, &Argument);
  return Argument;
}

static uintptr_t pageOf(void *Block) { return (uintptr_t)Block / 4096; }

static void *replace(void *Block) {
  free(Block);
  return malloc(40);
}

static void separates(void) {
  for (volatile int Round = 0; Round < 3; ++Round) {
    void *Kept = malloc(40), *Temporary = malloc(40), *Passed = malloc(40);
    assert(!Round || (pageOf(Kept) != pageOf(Temporary) &&
                      pageOf(Kept) != pageOf(Passed) &&
                      pageOf(Passed) != pageOf(Temporary)));
    free(Temporary);
    assert(pageOf(inThread(replace, Passed)) != pageOf(Passed));
  }
}

static void aligns(void) {
  for (size_t Alignment = 8; Alignment <= 2048; Alignment *= 2)
    for (size_t Size = 0; Size < 1100; Size += 7) {
      void *Blocks[3] = {memalign(Alignment, Size),
                         aligned_alloc(Alignment, Size)};
      assert(!posix_memalign(&Blocks[2], Alignment, Size));
      for (int I = 0; I < 3; ++I) {
        assert((uintptr_t)Blocks[I] % (Alignment < 16 ? 16 : Alignment) == 0);
        assert(malloc_usable_size(Blocks[I]) == Size);
        free(Blocks[I]);
      }
    }
  void *Unset;
  assert(posix_memalign(&Unset, 4, 1) == EINVAL);
  assert(posix_memalign(&Unset, 24, 1) == EINVAL);
}

// Each block is filled with the low byte of its size.
enum { PlaceCount = 2000 };
static unsigned char *Places[PlaceCount];

static void *exchangeBlocks(void *Seed) {
  unsigned State = (uintptr_t)Seed;
  for (int Round = 0; Round < 30000; ++Round) {
    const size_t Size = 1 + (rand_r(&State) % (Round % 2 ? 100 : 1200));
    unsigned char **Place = &Places[rand_r(&State) % PlaceCount];
    unsigned char *Block = __atomic_exchange_n(Place, NULL, __ATOMIC_ACQ_REL);
    const size_t Old = malloc_usable_size(Block);
    assert(!Block || (Block[0] == Old % 256 && Block[Old - 1] == Old % 256));
    if (Block && Round % 3 == 0) {
      Block = realloc(Block, Size);
      assert(Block[(Size < Old ? Size : Old) - 1] == Old % 256);
    } else {
      free(Block);
      Block = calloc(Size, 1);
      assert(!Block[0] && !Block[Size - 1]);
    }
    memset(Block, Size, Size);
    free(__atomic_exchange_n(Place, Block, __ATOMIC_ACQ_REL));
  }
  return NULL;
}

static void churns(void) {
  pthread_t Others[3];
  for (uintptr_t I = 0; I < 3; ++I)
    pthread_create(&Others[I], NULL, exchangeBlocks, (void *)I);
  int Status = 0;
  if (!fork())
    _exit(exchangeBlocks(&Status) != NULL);
  assert(wait(&Status) > 0 && !Status);
  for (int I = 0; I < 3; ++I)
    pthread_join(Others[I], NULL);
}

static pthread_barrier_t Everyone;
static pthread_key_t LastRound;

// By the last round the runtime has seen the thread end.
static void freeLast(void *Block) {
  static _Thread_local int Rounds;
  if (++Rounds < PTHREAD_DESTRUCTOR_ITERATIONS)
    pthread_setspecific(LastRound, Block);
  else
    free(Block);
}

static void *joinCrowd(void *Unused) {
  pthread_setspecific(LastRound, malloc(24));
  pthread_barrier_wait(&Everyone);
  for (int Size = 1; Size < 400; ++Size) {
    void *Block = memset(malloc(Size), 1, Size);
    assert(malloc_usable_size(Block) == Size);
    free(Block);
  }
  return Unused;
}

static void crowds(void) {
  enum { Count = 100 };
  pthread_t Others[Count];
  pthread_key_create(&LastRound, freeLast);
  pthread_barrier_init(&Everyone, NULL, Count);
  for (int Round = 0; Round < 2; ++Round) {
    for (int I = 0; I < Count; ++I)
      pthread_create(&Others[I], NULL, joinCrowd, NULL);
    for (int I = 0; I < Count; ++I)
      pthread_join(Others[I], NULL);
  }
}

static void *buildList(void *Size) {
  void *Head = NULL;
  for (size_t Total = 0; Total < 8 << 20; Total += (size_t)Size) {
    void **New = memset(malloc((size_t)Size), 1, (size_t)Size);
    *New = Head;
    Head = New;
  }
  return Head;
}

static long peakKilobytes(void) {
  struct rusage Usage;
  getrusage(RUSAGE_SELF, &Usage);
  return Usage.ru_maxrss;
}

// What one size and one thread have freed serves the next, small or not.
static void recycles(void) {
  long Early = 0;
  for (size_t Size = 200; Size < 1500; Size += 100) {
    for (void **Block = inThread(buildList, (void *)Size); Block;) {
      void **Next = *Block;
      free(Block);
      Block = Next;
    }
    if (Size == 400)
      Early = peakKilobytes();
  }
  assert(peakKilobytes() < Early + 8192);
}

int main(int Count, char **Words) {
  const char *Scenario = Words[1];
  if (!strcmp(Scenario, "separates"))
    separates();
  else if (!strcmp(Scenario, "aligns"))
    aligns();
  else if (!strcmp(Scenario, "churns"))
    churns();
  else if (!strcmp(Scenario, "crowds"))
    crowds();
  else if (!strcmp(Scenario, "recycles"))
    recycles();
  else if (!strcmp(Scenario, "frees-twice")) {
    // TWICE: RaceWindow: use after free
    // TWICE: Location: heap block of 30 bytes
    void *Block = malloc(30);
    free(Block);
    free(Block);
    assert(malloc(30) != malloc(30));
  } else if (!strcmp(Scenario, "frees-inside")) {
    // INSIDE: free(): invalid pointer
    free((char *)malloc(100) + 16);
  } else {
    void *Plugin = dlopen(Words[2], RTLD_NOW | RTLD_DEEPBIND);
    ((void (*)(void))dlsym(Plugin, "freeLibcsBlock"))();
  }
}
#endif
