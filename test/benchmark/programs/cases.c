#include "cases.h"

#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MaxCases = 128 };

static struct Case {
  const char *Name;
  CaseFunction *Run;
  long DefaultSize;
} Cases[MaxCases];
static int CaseCount;
static double WallStart, CpuStart;

void addCase(const char *Name, CaseFunction *Run, long DefaultSize) {
  REQUIRE(CaseCount < MaxCases);
  Cases[CaseCount++] = (struct Case){Name, Run, DefaultSize};
}

static double readClock(clockid_t Clock) {
  struct timespec Now;
  clock_gettime(Clock, &Now);
  return Now.tv_sec * 1e9 + Now.tv_nsec;
}

static double cpuWithChildren(void) {
  struct rusage Usage;
  getrusage(RUSAGE_CHILDREN, &Usage);
  return readClock(CLOCK_PROCESS_CPUTIME_ID) +
         (Usage.ru_utime.tv_sec + Usage.ru_stime.tv_sec) * 1e9 +
         (Usage.ru_utime.tv_usec + Usage.ru_stime.tv_usec) * 1e3;
}

void restartClocks(void) {
  CpuStart = cpuWithChildren();
  WallStart = readClock(CLOCK_MONOTONIC);
}

struct Worker {
  pthread_t Thread;
  CaseFunction *Body;
  long Size;
};

static void *work(void *Argument) {
  const struct Worker *Self = Argument;
  return (void *)Self->Body(Self->Size);
}

long inThreads(long Threads, CaseFunction *Body, long Size) {
  struct Worker *Workers = calloc(Threads, sizeof *Workers);
  for (struct Worker *Each = Workers; Each < Workers + Threads; ++Each) {
    Each->Body = Body;
    Each->Size = Size;
    REQUIRE(pthread_create(&Each->Thread, NULL, work, Each) == 0);
  }
  long Sum = 0;
  for (long I = 0; I < Threads; ++I) {
    void *Result;
    REQUIRE(pthread_join(Workers[I].Thread, &Result) == 0);
    Sum += (long)Result;
  }
  free(Workers);
  return Sum;
}

static void *idle(void *Unused) {
  for (;;)
    pause();
  return Unused;
}

static void timeCase(const struct Case *Chosen, long Size) {
  // libc and the detectors take shortcuts while a process has one thread.
  pthread_t Bystander;
  REQUIRE(pthread_create(&Bystander, NULL, idle, NULL) == 0);
  pthread_detach(Bystander);

  restartClocks();
  const long Operations = Chosen->Run(Size);
  const double Wall = readClock(CLOCK_MONOTONIC) - WallStart;
  printf("%f %f\n", Wall / Operations,
         (cpuWithChildren() - CpuStart) / Operations);
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "--exit") == 0)
    return 0;
  for (const struct Case *Each = Cases; Each < Cases + CaseCount; ++Each) {
    if (argc == 1) {
      puts(Each->Name);
    } else if (strcmp(Each->Name, argv[1]) == 0) {
      timeCase(Each, argc > 2 ? intArgument(argc, argv, 2) : Each->DefaultSize);
      return 0;
    }
  }
  REQUIRE(argc == 1 && "the case exists");
  return 0;
}
