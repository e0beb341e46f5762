// Hot atomics order what they should and no more. In each racy twin, only the
// last of many messages is published too weakly.
// RUN: %rwcc -g -O2 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %eager %t 2>&1 | count 0
// RUN: %tiny %t 2>&1 | count 0
// RUN: %exits 66 %t releaseStoreRacy 2>&1 | FileCheck %s
// RUN: %exits 66 %t fencesRacy 2>&1 | FileCheck %s
// RUN: %exits 66 %t releaseSequenceRacy 2>&1 | FileCheck %s
// RUN: %exits 66 %t mixedSizesRacy 2>&1 | FileCheck %s
// RUN: %exits 66 %t byteFlagsRacy 2>&1 | FileCheck %s
#include "Inputs/team.h"

enum { Messages = 8192 };

static long Payloads[Messages];
static union {
  uint64_t Whole;
  uint32_t Halves[2];
} Flags[Messages];
static char ByteFlags[Messages];

// CHECK: RaceWindow: data race on 'Payloads'
// CHECK: #0 receive {{.*}}atomics.c:[[@LINE+1]]
NOINLINE static void receive(int I) { assert(Payloads[I] == I); }

// CHECK: Earlier write of 8 bytes
// CHECK-NEXT: #0 compose {{.*}}atomics.c:[[@LINE+1]]
NOINLINE static void compose(int I) { Payloads[I] = I; }
// CHECK: #1 {{pass[A-Za-z]+}}
// CHECK: SUMMARY
// CHECK-NOT: SUMMARY

static int releaseOrder(int I) {
  return IsRacy && I == Messages - 1 ? __ATOMIC_RELAXED : __ATOMIC_RELEASE;
}

#define AWAIT(Flag, Least, Order)                                              \
  while (__atomic_load_n(Flag, Order) < (Least))                               \
  sched_yield()

static void passByStore(int Id) {
  static int Count;
  for (int I = 0; I < Messages; ++I) {
    if (Id == 0) {
      compose(I);
      __atomic_store_n(&Count, I + 1, releaseOrder(I));
    } else {
      // A relaxed store would end the order for the earlier messages too.
      AWAIT(&Count, I + 1, __ATOMIC_ACQUIRE);
      receive(I);
    }
    if (I == Messages - 2)
      meet();
  }
}
TWINS(releaseStore, passByStore)

static void passByFences(int Id) {
  for (int I = 0; I < Messages; ++I) {
    if (Id == 0) {
      compose(I);
      __atomic_thread_fence(releaseOrder(I));
      __atomic_store_n(&Flags[I].Whole, 1, __ATOMIC_RELAXED);
    } else {
      AWAIT(&Flags[I].Whole, 1, __ATOMIC_RELAXED);
      __atomic_thread_fence(__ATOMIC_ACQUIRE);
      receive(I);
    }
  }
}
TWINS(fences, passByFences)

// Two threads' relaxed updates come before or after the release.
static void passThroughUpdates(int Id) {
  for (int I = 0; I < Messages; ++I) {
    if (Id == 0) {
      compose(I);
      __atomic_fetch_add(&Flags[I].Whole, 1, releaseOrder(I));
    } else if (Id < TeamSize - 1) {
      __atomic_fetch_add(&Flags[I].Whole, 1, __ATOMIC_RELAXED);
    } else {
      AWAIT(&Flags[I].Whole, TeamSize - 1, __ATOMIC_ACQUIRE);
      receive(I);
    }
  }
}
TWINS(releaseSequence, passThroughUpdates)

static void passByOtherSize(int Id) {
  for (int I = 0; I < Messages; ++I) {
    if (Id == 0) {
      compose(I);
      if (I % 2)
        __atomic_store_n(&Flags[I].Halves[1], 1, releaseOrder(I));
      else
        __atomic_store_n(&Flags[I].Whole, UINT64_MAX, releaseOrder(I));
    } else {
      if (Id % 2)
        AWAIT(&Flags[I].Whole, 1, __ATOMIC_ACQUIRE);
      else
        AWAIT(&Flags[I].Halves[1], 1, __ATOMIC_ACQUIRE);
      receive(I);
    }
  }
}
TWINS(mixedSizes, passByOtherSize)

// Each value is there for an instant, and the next store ends its release
// sequence.
static void passByPulses(int Id) {
  static uint64_t Pulse;
  static int IsOver;
  enum { Pulses = 200000 };
  static long Data[Pulses];
  for (uint64_t I = 1; Id == 0 && I < Pulses; ++I) {
    Data[I] = 1;
    __atomic_store_n(&Pulse, I << 32, __ATOMIC_RELEASE);
    __atomic_store_n(&Pulse, 0, __ATOMIC_RELAXED);
    for (volatile uint64_t Wait = 0; Wait < I % 256; ++Wait) {
    }
  }
  if (Id == 0)
    __atomic_store_n(&IsOver, 1, __ATOMIC_RELAXED);
  while (Id == 1 && !__atomic_load_n(&IsOver, __ATOMIC_RELAXED)) {
    const uint64_t Seen = __atomic_fetch_add(&Pulse, 1, __ATOMIC_ACQUIRE) >> 32;
    assert(!Seen || Data[Seen]);
  }
}
QUIET(pulses) { runTeam(passByPulses); }

// Locks of a byte each, taken by an exchange of the whole word.
static void lockBytes(int Id) {
  static union {
    uint64_t Whole;
    uint8_t Bytes[8];
  } Locks;
  static long Counts[8];
  for (int I = 0; I < Rounds; ++I) {
    const int Index = ((I * 7) + Id) % 8;
    const uint64_t Bit = (uint64_t)1 << (8 * Index);
    while (__atomic_fetch_or(&Locks.Whole, Bit, __ATOMIC_ACQUIRE) & Bit)
      sched_yield();
    ++Counts[Index];
    __atomic_store_n(&Locks.Bytes[Index], 0, __ATOMIC_RELEASE);
  }
}
QUIET(byteLocks) { runTeam(lockBytes); }

// A page's table of objects grows to its largest while others search it.
static void passByBytes(int Id) {
  for (int I = 0; I < Messages; ++I) {
    if (Id == 0) {
      compose(I);
      __atomic_store_n(&ByteFlags[I], 1, releaseOrder(I));
    } else {
      AWAIT(&ByteFlags[I], 1, __ATOMIC_ACQUIRE);
      receive(I);
    }
  }
}
TWINS(byteFlags, passByBytes)
