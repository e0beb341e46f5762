// Plants races in a program that calls back before each of its stores. This
// file is built without instrumentation, so its hand-shakes order nothing.
//
// At a random store, a worker releases and remembers the address. A random
// number of its stores later, a new thread acquires that release and reads the
// byte. The read is then ordered after all that came before the store, and not
// after the store itself.
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>

#include "driver.h"

enum { Decades = 6, PageSize = 4096, NearbyStack = 1 << 20 };

// Each has a source line of its own, since a pair of lines is reported once.
extern void (*const Readers[])(const volatile char *);
extern const int ReaderCount;

void __tsan_acquire(void *Name);
void __tsan_release(void *Name);

struct Plant {
  const char *Byte;
  uint64_t Distance;
  uint64_t Due;
  struct Plant *Next;
};

struct Worker {
  uint64_t Stores;
  uint64_t NextEvent;
  uint64_t NextPlant;
  uint64_t Random;
  struct Plant *Waiting; // The soonest first.
  bool IsStarted;
};

static _Thread_local struct Worker Self;
static struct Plant Plants[1024];
static uint64_t Seed, MeanGap;
static atomic_int Planted, Workers;
static atomic_ullong Stores;

// 0 when idle, or else one more than the index of the plant to read.
static atomic_int Request;

// The detectors intercept libc's wrappers, and may take them for ordering.
static long callKernel(long Number, long First, long Second, long Third) {
  register long Fourth __asm__("r10") = 0;
  __asm__ volatile("syscall"
                   : "+a"(Number)
                   : "D"(First), "S"(Second), "d"(Third), "r"(Fourth)
                   : "rcx", "r11", "memory");
  return Number;
}

static void awaitChange(int From) {
  while (Request == From)
    callKernel(SYS_futex, (long)&Request, FUTEX_WAIT_PRIVATE, From);
}

static void announceChange(void) {
  callKernel(SYS_futex, (long)&Request, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

static bool isMapped(const char *Byte) {
  char IsResident;
  return !callKernel(SYS_mincore, (long)Byte & -PageSize, 1, (long)&IsResident);
}

static void *readPlant(void *Argument) {
  struct Plant *Plant = Argument;
  const int Index = (int)(Plant - Plants);
  if (isMapped(Plant->Byte)) {
    __tsan_acquire(Plant);
    Readers[Index](Plant->Byte);
    char Line[64];
    callKernel(SYS_write, 2, (long)Line,
               snprintf(Line, sizeof Line, "\nread %d after %" PRIu64 "\n",
                        Index, Plant->Distance));
  }
  Request = 0;
  announceChange();
  return NULL;
}

static void startDetached(void *(*Routine)(void *), void *Argument) {
  pthread_t Thread;
  REQUIRE(!pthread_create(&Thread, NULL, Routine, Argument));
  pthread_detach(Thread);
}

// A reader that served two plants would be ordered by the later one's release.
static void *startReaders(void *Unused) {
  for (int Last = 0;;) {
    awaitChange(Last);
    if ((Last = Request))
      startDetached(readPlant, &Plants[Last - 1]);
  }
  return Unused;
}

static void haveRead(const struct Plant *Plant) {
  for (int Other = 0; !atomic_compare_exchange_strong(
           &Request, &Other, (int)(Plant - Plants) + 1);
       Other = 0)
    awaitChange(Other);
  announceChange();
  awaitChange((int)(Plant - Plants) + 1);
}

static uint64_t randomBelow(uint64_t Limit) {
  return nextRandom(&Self.Random) % Limit;
}

static void plant(const char *Byte) {
  const int Index = Planted++;
  if (Index >= ReaderCount)
    return;
  uint64_t Least = 10;
  for (int Decade = Index % Decades; Decade; --Decade)
    Least *= 10;
  const uint64_t Distance = Least + randomBelow(9 * Least);
  struct Plant **Place = &Self.Waiting;
  while (*Place && (*Place)->Due < Self.Stores + Distance)
    Place = &(*Place)->Next;
  Plants[Index] =
      (struct Plant){Byte, Distance, Self.Stores + Distance, *Place};
  *Place = &Plants[Index];
  __tsan_release(*Place);
}

static void startWorker(void) {
  Self.IsStarted = true;
  const int Id = Workers++;
  Self.Random = mix(Seed) + Id;
  Self.NextPlant = randomBelow(MeanGap) + 2;
  if (!Id)
    startDetached(startReaders, NULL);
}

__attribute__((noinline)) static void handleEvent(const char *Byte) {
  if (!MeanGap) {
    enum { Batch = 1000 };
    Stores += Batch;
    Self.NextEvent += Batch;
    return;
  }
  if (!Self.IsStarted)
    startWorker();
  for (; Self.Waiting && Self.Waiting->Due <= Self.Stores;
       Self.Waiting = Self.Waiting->Next)
    haveRead(Self.Waiting);
  // Neither detector checks the locals that no other thread can name.
  const bool IsLocal = labs(Byte - (const char *)&Byte) < NearbyStack;
  if (Self.NextPlant <= Self.Stores && !IsLocal) {
    plant(Byte);
    Self.NextPlant = Self.Stores + randomBelow(2 * MeanGap) + 1;
  }
  Self.NextEvent = Self.Waiting && Self.Waiting->Due < Self.NextPlant
                       ? Self.Waiting->Due
                       : Self.NextPlant;
}

#define DEFINE_CALLBACK(Size)                                                  \
  void __sanitizer_cov_store##Size(const char *Byte) {                         \
    if (++Self.Stores >= Self.NextEvent)                                       \
      handleEvent(Byte);                                                       \
  }
DEFINE_CALLBACK(1)
DEFINE_CALLBACK(2)
DEFINE_CALLBACK(4)
DEFINE_CALLBACK(8)
DEFINE_CALLBACK(16)

// PLANT="SEED STORES" spreads the plants over that many stores. Without it,
// the run only counts them. The main thread plants nothing.
__attribute__((constructor(101))) static void readSettings(void) {
  Self.NextEvent = UINT64_MAX;
  char *Settings = getenv("PLANT");
  if (!Settings)
    return;
  Seed = strtoull(Settings, &Settings, 10);
  MeanGap = strtoull(Settings, NULL, 10) / ReaderCount + 1;
}

__attribute__((destructor)) static void printCount(void) {
  fprintf(stderr, "\nstores %llu\n", Stores);
}
