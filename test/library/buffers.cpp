// libc's accesses to the caller's buffers, and to its own static results.
// RUN: %build-sides && %run-sides
#include "sides.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

char Text[32], To[256];
int Zero, Null, Pair[2], Counts[4];
FILE *Sink, *Source;
iovec Parts[] = {{To, 4}, {To + 8, 4}};
time_t Epoch;
tm Time;
timespec NoTime;
sockaddr_storage Sender;
socklen_t SenderSize;
msghdr Message;
pthread_t Started;
void *Result;
struct {
  fd_set Set;
  char Next;
} Watched;

// The only fortified function with an argument on the stack.
extern "C" ssize_t __recvfrom_chk(int, void *, size_t, size_t, int, void *,
                                  socklen_t *);
extern "C" ssize_t __readlink_chk(const char *, char *, size_t, size_t);

void receiveFortified() {
  send(Pair[0], "abc", 3, 0);
  SenderSize = sizeof Sender;
  expect(__recvfrom_chk(Pair[1], To, 9, 9, 0, &Sender, &SenderSize) == 3);
}

void receiveMessage() {
  send(Pair[0], "abc", 3, 0);
  recvmsg(Pair[1], &Message, 0);
}

void runThread() {
  pthread_create(
      &Started, nullptr, [](void *) { return (void *)Started; }, nullptr);
  pthread_join(Started, &Result);
}

pid_t endedChild() {
  const pid_t Child = fork();
  if (!Child)
    _exit(0);
  return Child;
}

int main() {
  Zero = open("/dev/zero", O_RDONLY);
  Null = open("/dev/null", O_WRONLY);
  Sink = fdopen(Null, "w");
  socketpair(AF_UNIX, SOCK_DGRAM, 0, Pair);
  // With no name given, the kernel makes one up.
  Sender.ss_family = AF_UNIX;
  bind(Pair[0], (sockaddr *)&Sender, sizeof Sender.ss_family);
  SetUp = [] {
    Message = {&Sender, sizeof Sender, Parts, 2};
    strcpy(Text, "12 green\nmore");
    Source = fmemopen(const_cast<char *>("one\ntwo\n"), 8, "r");
  };

  WRITES(read(Zero, To, 5), To, 4);
  WRITES(readv(Zero, Parts, 2), To, 11);
  WRITES((send(Pair[0], "abc", 3, 0), recv(Pair[1], To, 100, 0)), To, 2);
  WRITES((send(Pair[0], "abc", 3, 0), recv(Pair[1], To, 2, MSG_TRUNC)), To, 1);
  WRITES(receiveFortified(), To, 2);
  RACES(receiveFortified(), LOAD(Sender));
  RACES(receiveMessage(), LOAD(Sender));
  RACES(receiveMessage(), LOAD(Message.msg_namelen));
  SILENT(read(Null, To, 5), STORE(To[0]));
  READS(write(Null, Text, 5), Text, 4);
  READS(writev(Null, Parts, 2), To, 11);
  SILENT(write(Null, Text, -1), STORE(Text[0]));
  RACES(timeval Now{};
        select(8, &Watched.Set, nullptr, nullptr, &Now), LOAD(Watched.Set));
  SILENT(timeval Now{}; select(1 << 20, &Watched.Set, nullptr, nullptr, &Now),
                        LOAD(Watched.Next));

  READS(fputs(Text, Sink), Text, 13);
  READS(fwrite(Text, 2, 3, Sink), Text, 5);
  WRITES(fgets(To, 100, Source), To, 4);
  WRITES(fread(To, 1, 100, Source), To, 7);

  READS(fprintf(Sink, "%s", Text), Text, 13);
  READS(fprintf(Sink, "%% %-8.3s", Text), Text, 2);
  READS(fprintf(Sink, "%*.*s", 9, 2, Text), Text, 1);
  READS(fprintf(Sink, "%3$.*2$s %1$f", 1.0, 4, Text), Text, 3);
  READS(fprintf(Sink, "%Lf %d%d%d%d%d %g %m %.1s", 1.0L, 1, 2, 3, 4, 5, 2.0,
                Text),
        Text, 0);
  SILENT(fprintf(Sink, "%p %s", Text, (char *)nullptr), STORE(Text[0]));
  WRITES(fprintf(Sink, "abc%hn", (short *)To), To, 1);
  WRITES(sprintf(To, "%d", 1234), To, 4);
  WRITES(snprintf(To, 3, "%d", 1234), To, 2);

  WRITES(sscanf(Text, "%d", Counts), (char *)Counts, 3);
  WRITES(sscanf(Text, "%*d %s", To), To, 5);
  WRITES(sscanf(Text, "%[0-9%]%lf", To, (double *)Counts), To, 2);
  WRITES(fscanf(Source, "%2c", To), To, 1);
  SILENT(sscanf(Text, "%d %d", Counts, Counts + 1), LOAD(Counts[1]));
  RACES(sscanf(Text, "%d %n", Counts, Counts + 1), LOAD(Counts[1]));
  RACES(sscanf(Text, "%n", Counts), LOAD(Counts[0]));
  SILENT(sscanf(Text, "%d,%n", Counts, Counts + 1), LOAD(Counts[1]));
  SILENT(sscanf(Text, "%d%*d%n", Counts, Counts + 1), LOAD(Counts[1]));

  RACES(LOAD(gmtime(&Epoch)->tm_year), localtime(&Epoch));
  RACES(LOAD(*ctime(&Epoch)), asctime(&Time));
  RACES(LOAD(getpwuid(0)->pw_uid), getpwuid(0));
  SILENT(tm Own; gmtime_r(&Epoch, &Own), tm Own; gmtime_r(&Epoch, &Own));
  WRITES(strftime(To, 100, "%H:%M", &Time), To, 5);
  WRITES(stat("/", (struct stat *)To), To, sizeof(struct stat) - 1);
  WRITES(mbstowcs((wchar_t *)To, "ab", 50), To, 11);
  WRITES(inet_pton(AF_INET, "1.2.3.4", To), To, 3);
  WRITES(getentropy(To, 5), To, 4);
  WRITES(__readlink_chk("/proc/self/exe", To, 1, 1), To, 0);
  READS(unlinkat(-1, Text, 0), Text, 13);
  RACES(sigaction(SIGUSR1, nullptr, (struct sigaction *)To), LOAD(To[0]));
  WRITES(clock_gettime(CLOCK_MONOTONIC, (timespec *)To), To, 15);
  SILENT(clock_gettime(-1, (timespec *)To), LOAD(To[0]));
  WRITES(gettimeofday((timeval *)To, nullptr), To, 15);
  WRITES(time((time_t *)To), To, 7);
  WRITES(timespec_get((timespec *)To, TIME_UTC), To, 15);
  RACES(nanosleep(&NoTime, nullptr), STORE(NoTime));
  SILENT(nanosleep(&NoTime, (timespec *)To), LOAD(To[0]));
  WRITES(waitpid(endedChild(), (int *)To, 0), To, 3);
  SILENT(waitpid(-1, (int *)To, WNOHANG), LOAD(To[0]));
  RACES(wait4(endedChild(), nullptr, 0, (rusage *)To), LOAD(To[0]));
  RACES(waitid(P_PID, endedChild(), (siginfo_t *)To, WEXITED), LOAD(To[0]));
  RACES(runThread(), LOAD(Started));
  RACES(runThread(), LOAD(Result));
  RACES(getenv("COLOUR"), setenv("COLOUR", "red", 1));
  SILENT(setenv("COLOUR", "red", 1), unsetenv("COLOUR"));
  RACES(lrand48(), drand48());
  puts("done");
}
