// A larger heap, and longer runs on the same live data. Two threads each.
#include "cases.h"

enum { Threads = 2, Mebibyte = 1 << 20, Million = 1000000, Live = 1000 };

static long updateAtRandom(long Bytes, long Updates) {
  const long Count = Bytes / sizeof(long);
  long *Words = malloc(Bytes);
  memset(Words, 1, Bytes);
  uint64_t Random = 0;
  for (long I = 0; I < Updates; ++I)
    Words[nextRandom(&Random) % Count] ^= I;
  ESCAPE(Words);
  free(Words);
  return Updates;
}

/// Four updates for each 64 bytes, so that set-up keeps its share of the time.
static long updateHeap(long Bytes) { return updateAtRandom(Bytes, Bytes / 16); }

CASE("heap-mib", heap, 10) {
  return inThreads(Threads, updateHeap, Size * Mebibyte / Threads);
}

static long updateMebibyte(long Updates) {
  return updateAtRandom(Mebibyte, Updates);
}

CASE("million-accesses", accesses, 10) {
  return inThreads(Threads, updateMebibyte, Size * Million / Threads);
}

struct Account {
  _Alignas(64) pthread_mutex_t Mutex;
  long Balance;
};

static void deposit(struct Account *Into) {
  pthread_mutex_lock(&Into->Mutex);
  ++Into->Balance;
  pthread_mutex_unlock(&Into->Mutex);
}

static long depositAtRandom(long Count) {
  static struct Account Accounts[Live];
  uint64_t Random = (uint64_t)pthread_self();
  for (long I = 0; I < Count; ++I)
    deposit(&Accounts[nextRandom(&Random) % Live]);
  return Count;
}

CASE("million-locks", locks, 1) {
  return inThreads(Threads, depositAtRandom, Size * Million / Threads);
}

/// Objects of many sizes, each with a mutex that is never destroyed.
static long churn(long Count) {
  struct Account *Accounts[Live] = {0};
  uint64_t Random = 0;
  for (long I = 0; I < Count; ++I) {
    struct Account **Slot = &Accounts[nextRandom(&Random) % Live];
    free(*Slot);
    *Slot = aligned_alloc(sizeof **Slot, (1 + I % 16) * sizeof **Slot);
    **Slot = (struct Account){.Mutex = PTHREAD_MUTEX_INITIALIZER};
    deposit(*Slot);
  }
  for (int I = 0; I < Live; ++I)
    free(Accounts[I]);
  return Count;
}

CASE("thousand-objects", objects, 100) {
  return inThreads(Threads, churn, Size * 1000 / Threads);
}
