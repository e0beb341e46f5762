// Starting threads and processes, and passing a byte through a pipe.
#include "cases.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static long nothing(long Size) { return Size; }

static void awaitSuccess(pid_t Child) {
  int Status;
  REQUIRE(waitpid(Child, &Status, 0) == Child && Status == 0);
}

REPEAT("thread-start-join", startThread, 1000, inThreads(1, nothing, 1))

CASE("process-start", startProcess, 30) {
  char *Words[] = {"/proc/self/exe", "--exit", NULL};
  for (long I = 0; I < Size; ++I) {
    pid_t Child;
    REQUIRE(posix_spawn(&Child, Words[0], NULL, NULL, Words, environ) == 0);
    awaitSuccess(Child);
  }
  return Size;
}

CASE("fork", forkProcess, 50) {
  for (long I = 0; I < Size; ++I) {
    const pid_t Child = fork();
    if (Child == 0)
      _exit(0);
    awaitSuccess(Child);
  }
  return Size;
}

CASE("pipe-write-read", passByte, 100000) {
  int Ends[2];
  char Byte = 0;
  REQUIRE(pipe(Ends) == 0);
  for (long I = 0; I < Size; ++I)
    REQUIRE(write(Ends[1], &Byte, 1) == 1 && read(Ends[0], &Byte, 1) == 1);
  return Size;
}
