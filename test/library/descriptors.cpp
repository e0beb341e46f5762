// Data that passes through the kernel orders its sender before its receiver,
// and closing a descriptor races with using it.
// RUN: %build-sides && %run-sides
#include "sides.h"

#include <aio.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>
#include <wchar.h>

char Data, *Heap;
int Pipe[2], Unrelated[2], Pair[2], Event, Set, Listener, File, SameFile,
    Signals;
FILE *In, *Out;
sockaddr_un Name;
socklen_t NameSize;

void give(int To) { expect(write(To, "x", 1) == 1); }
void take(int From) {
  char Byte;
  expect(read(From, &Byte, 1) >= 0);
}

void watch(int Watched) {
  epoll_event Wanted = {EPOLLIN, {}};
  epoll_ctl(Set, EPOLL_CTL_ADD, Watched, &Wanted);
}
void awaitEvent() {
  epoll_event Got;
  epoll_wait(Set, &Got, 1, -1);
}
void awaitPoll(int From) {
  pollfd Wanted = {From, POLLIN, 0};
  poll(&Wanted, 1, -1);
}
void awaitSelect(int From) {
  fd_set Wanted = {};
  FD_SET(From, &Wanted);
  select(From + 1, &Wanted, nullptr, nullptr, nullptr);
}
void dial() {
  connect(socket(AF_UNIX, SOCK_STREAM, 0), (sockaddr *)&Name, NameSize);
}

// The stream is buffered from its second character on.
void startBuffering() { fputc('x', Out), fflush(Out), fgetc(In); }

// libc does not set a memory stream's number, so it may be any.
void useMemoryStream() {
  char *Text;
  size_t Size;
  FILE *Stream = open_memstream(&Text, &Size);
  Stream->_fileno = File;
  fputs("x", Stream);
  fclose(Stream);
}

void takeSignal() {
  signalfd_siginfo Info;
  expect(read(Signals, &Info, sizeof Info) > 0);
}

// Sends a descriptor through a socket, and returns the copy that arrives.
int pass(int Number) {
  int Link[2];
  socketpair(AF_UNIX, SOCK_DGRAM, 0, Link);
  struct {
    size_t Size = CMSG_LEN(sizeof(int));
    int Level = SOL_SOCKET, Type = SCM_RIGHTS, Number;
  } Rights;
  Rights.Number = Number;
  msghdr Message = {nullptr, 0, nullptr, 0, &Rights, sizeof Rights};
  sendmsg(Link[0], &Message, 0);
  expect(recvmsg(Link[1], &Message, 0) == 0);
  return Rights.Number;
}

void transferLater(int (*Start)(aiocb *), int Number) {
  char Byte = 0;
  aiocb Request = {};
  Request.aio_fildes = Number;
  Request.aio_buf = &Byte;
  Request.aio_nbytes = 1;
  Start(&Request);
  const aiocb *List = &Request;
  aio_suspend(&List, 1, nullptr);
  expect(aio_return(&Request) == 1);
}

void visitModules() {
  dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return STORE(Data), 1; },
                  nullptr);
}

void openAll() {
  closefrom(3);
  pipe(Pipe);
  pipe(Unrelated);
  socketpair(AF_UNIX, SOCK_STREAM, 0, Pair);
  Event = eventfd(0, 0);
  Set = epoll_create1(0);
  watch(Event);
  char Path[] = "descriptors-XXXXXX";
  File = mkstemp(Path);
  SameFile = open(Path, O_RDONLY);
  unlink(Path);
  In = fdopen(Pipe[0], "r");
  Out = fdopen(Pipe[1], "w");
  Heap = (char *)calloc(1, 1);

  sigset_t Blocked = {};
  sigaddset(&Blocked, SIGUSR1);
  sigprocmask(SIG_BLOCK, &Blocked, nullptr);
  Signals = signalfd(-1, &Blocked, 0);

  // With no name given, the kernel makes one up.
  Listener = socket(AF_UNIX, SOCK_STREAM, 0);
  Name.sun_family = AF_UNIX;
  bind(Listener, (sockaddr *)&Name, sizeof Name.sun_family);
  NameSize = sizeof Name;
  getsockname(Listener, (sockaddr *)&Name, &NameSize);
  listen(Listener, 1);
}

#define ORDERS(Send, Receive) SILENT(STORE(Data); Send, Receive; STORE(Data))
#define ORDERS_NOTHING(Send, Receive)                                          \
  RACES(STORE(Data); Send, Receive; STORE(Data))

int main() {
  SetUp = openAll;
  ORDERS(give(Pipe[1]), take(Pipe[0]));
  ORDERS(give(dup(Pipe[1])), take(fcntl(Pipe[0], F_DUPFD, 0)));
  ORDERS(close(Pipe[1]), take(Pipe[0]));
  ORDERS(give(Pair[0]), take(Pair[1]));
  ORDERS(shutdown(Pair[0], SHUT_WR), take(Pair[1]));
  ORDERS(dial(), accept(Listener, nullptr, nullptr));
  ORDERS(eventfd_write(Event, 1), eventfd_t Got; eventfd_read(Event, &Got));
  ORDERS(eventfd_write(Event, 1), awaitEvent());
  ORDERS((give(Pipe[1]), watch(Pipe[0])), awaitEvent());
  ORDERS(give(Pipe[1]), awaitPoll(Pipe[0]));
  ORDERS(give(Pipe[1]), awaitSelect(Pipe[0]));
  ORDERS(give(File), take(SameFile));
  ORDERS((flock(File, LOCK_EX), flock(File, LOCK_UN)),
         flock(SameFile, LOCK_EX));
  ORDERS((fputs("x", Out), fflush(Out)), fgetc(In));
  ORDERS((fputc('x', Out), fclose(Out)), take(Pipe[0]));
  SILENT((startBuffering(), STORE(Data), fputc('x', Out)),
         (fflush(Out), fgetc(In), STORE(Data)));
  SILENT(FILE *Own = fdopen(File, "w"); fputc('x', Own); STORE(Data);
         fputc('x', Own); fflush(nullptr), (take(SameFile), STORE(Data)));
  SILENT(FILE *Own = fdopen(File, "w"); fputc('x', Own); STORE(Data);
         fputc('x', Own); rewind(Own), (take(SameFile), STORE(Data)));
  ORDERS((write(Pipe[1], "xy", 2), fgetc(In)), fgetc(In));
  ORDERS(give(Pipe[1]), (tee(Pipe[0], Unrelated[1], 1, 0), take(Unrelated[0])));
  ORDERS(iovec Part({&Name, 1}); vmsplice(Pipe[1], &Part, 1, 0), take(Pipe[0]));
  ORDERS(give(Pair[0]), take(pass(Pair[1])));
  ORDERS(give(pass(Pair[0])), take(Pair[1]));
  ORDERS(eventfd_write(Event, 1), eventfd_t Got;
         eventfd_read(pass(Event), &Got));
  ORDERS(give(Pipe[1]), int Ready; ioctl(Pipe[0], FIONREAD, &Ready));
  ORDERS((setbuf(Out, nullptr), fputws(L"x", Out)), fgetwc(In));
  ORDERS(freopen("/dev/null", "w", Out), take(Pipe[0]));
  ORDERS(transferLater(aio_write, Pipe[1]), transferLater(aio_read, Pipe[0]));
  ORDERS(kill(getpid(), SIGUSR1), takeSignal());
  ORDERS(tgkill(getpid(), getpid(), SIGUSR1), takeSignal());
  ORDERS((flockfile(Out), funlockfile(Out)),
         (flockfile(Out), funlockfile(Out)));
  SILENT(write(Pipe[1], Heap, 1), (take(Pipe[0]), free(Heap)));

  ORDERS_NOTHING(give(Pipe[1]), give(Pipe[1]));
  ORDERS_NOTHING(give(Pipe[1]), (give(Unrelated[1]), take(Unrelated[0])));
  ORDERS_NOTHING(give(Pair[0]), (give(Pair[1]), take(Pair[0])));
  ORDERS_NOTHING(give(Pipe[1]), (eventfd_write(Event, 1), awaitEvent()));
  ORDERS_NOTHING(fprintf(Out, "%d", 1), fprintf(Out, "%d", 2));
  ORDERS_NOTHING(give(Pipe[1]), (raise(SIGUSR1), takeSignal()));
  ORDERS_NOTHING(give(Pipe[1]), int Ready; ioctl(Pair[0], FIONREAD, &Ready));
  ORDERS_NOTHING(transferLater(aio_write, File),
                 transferLater(aio_write, File));
  RACES((give(Pipe[1]), STORE(Data)), (take(Pipe[0]), STORE(Data)));

  RACES(give(Pipe[1]), close(Pipe[1]));
  RACES(close(File), write(File, "x", 1));
  RACES(close(File), close(File));
  SILENT(close(999), close(999));
  RACES(fputs("x", Out), fclose(Out));
  RACES(fseeko(Out, 0, SEEK_SET), fclose(Out));
  SILENT(give(File), useMemoryStream());
  RACES(fputs_unlocked("x", Out), fputs_unlocked("y", Out));
  SILENT(give(Pipe[1]), dup2(Unrelated[1], Pipe[1]));
  SILENT(close(File), give(open("/dev/null", O_WRONLY)));
  SILENT(close(File), give(syscall(SYS_open, "/dev/null", O_WRONLY)));

  static FILE *Custom;
  cookie_io_functions_t Callbacks = {};
  Callbacks.write = [](void *, const char *, size_t Size) -> ssize_t {
    ++Data;
    return Size;
  };
  Custom = fopencookie(nullptr, "w", Callbacks);
  setbuf(Custom, nullptr);
  SILENT(fputs("x", Custom), fputs("y", Custom));
  SILENT(visitModules(), visitModules());
  RACES(visitModules(), STORE(Data));
  puts("done");
}
