// A thread that would block in I/O, or for a signal or a child, lets others
// run.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %explore 20 -- %t large_write | FileCheck %s
// RUN: %explore 10 -- %t in_pieces 0 | FileCheck %s
// RUN: %explore 10 -- %t in_pieces 1 | FileCheck %s
// RUN: %explore 20 -- %t all_until_the_end | FileCheck %s
// RUN: %explore 20 -- %t spliced | FileCheck %s
// RUN: %explore 20 -- %t never_blocks | FileCheck %s
// RUN: %explore 20 -- %t wide_select | FileCheck %s
// RUN: %explore 20 -- %t stream | FileCheck %s
// RUN: %explore 20 -- %t multiplex | FileCheck %s
// RUN: %explore 20 -- %t select_past_hang_up | FileCheck %s
// RUN: %explore 10 -- %t child | FileCheck %s
// RUN: %explore 40 -- %t signals | FileCheck %s
// CHECK: explore: {{no failure in|verified, all}}

// RUN: %exits 66 %explore 200 -- %t two_writers 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: %exits 66 %replay -- %t two_writers 2>&1 | FileCheck %s --check-prefix=ORDER
// ORDER: SUMMARY: RaceWindow: assertion failure
// ORDER: write a descriptor
#define _GNU_SOURCE
#include "scenarios.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = 200000 };
static int ends[2], value;
static char sent[LARGE], received[LARGE];

static void write_all_at_once(long me) {
  assert(write(ends[1], sent, LARGE) == LARGE);
  close(ends[1]);
}

static void read_to_the_end(long me) {
  long total = 0;
  for (long count; (count = read(ends[0], received, LARGE)) > 0;)
    total += count;
  assert(total == LARGE);
}

SCENARIO(large_write) {
  assert(pipe(ends) == 0);
  TOGETHER(read_to_the_end, write_all_at_once);
}

static void send_parts(long me) {
  struct iovec parts[] = {{sent, 3},
                          {sent + 3, 0},
                          {sent + 3, LARGE / 2 - 3},
                          {sent + LARGE / 2, LARGE / 2}};
  const struct msghdr message = {.msg_iov = parts, .msg_iovlen = 4};
  assert((scenario_size ? sendmsg(ends[1], &message, 0)
                        : writev(ends[1], parts, 4)) == LARGE);
}

static void receive_all(long me) {
  struct iovec parts[] = {{received, 77777}, {received + 77777, LARGE - 77777}};
  struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
  assert((scenario_size
              ? recvmsg(ends[0], &message, MSG_WAITALL)
              : recv(ends[0], received, LARGE, MSG_WAITALL)) == LARGE);
  assert(memcmp(sent, received, LARGE) == 0);
}

SCENARIO(in_pieces) {
  const int room = 16384;
  for (int i = 0; i < LARGE; i += 97)
    sent[i] = i % 251;
  assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  TOGETHER(receive_all, send_parts);
}

static void receive_too_much(long me) {
  assert(recv(ends[0], received, 9, MSG_WAITALL) == 2);
}

static void send_twice(long me) {
  assert(write(ends[1], "a", 1) == 1 && write(ends[1], "b", 1) == 1);
  shutdown(ends[1], SHUT_WR);
}

SCENARIO(all_until_the_end) {
  assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  TOGETHER(receive_too_much, send_twice);
}

static void splice_all(long me) {
  struct iovec rest = {me ? sent : received, LARGE};
  while (rest.iov_len) {
    const long count = vmsplice(ends[me], &rest, 1, 0);
    assert(count > 0);
    rest.iov_len -= count;
  }
}

SCENARIO(spliced) {
  assert(pipe(ends) == 0);
  COPIES(2, splice_all);
}

/* poll calls none of these ready, yet each returns at once. */
static void call_in_vain(long me) {
  int pair[2];
  char byte;
  struct epoll_event event;
  const struct iovec nothing = {&byte, 0};
  assert(read(ends[0], &byte, 0) == 0 && readv(ends[0], &nothing, 1) == 0);
  assert(pread(ends[0], &byte, 1, 0) == -1 && errno == ESPIPE);
  assert(recv(ends[0], &byte, 1, 0) == -1 && errno == ENOTSOCK);
  assert(read(eventfd(0, 0), &byte, 1) == -1 && errno == EINVAL);
  assert(epoll_wait(epoll_create1(0), &event, 0, -1) == -1 && errno == EINVAL);
  assert(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
  assert(accept(pair[0], NULL, NULL) == -1 && errno == EINVAL);
  assert(write(pair[0], sent, 80000) == 80000 && write(pair[0], sent, 1) == 1);
}

static void drain(long me) { assert(read(ends[0], received, 1) == 1); }

SCENARIO(never_blocks) {
  assert(pipe(ends) == 0 && write(ends[1], "a", 1) == 1);
  TOGETHER(call_in_vain, drain);
}

static void read_line(long me) {
  FILE *stream = fdopen(ends[0], "r");
  assert(fgets(received, LARGE, stream) && value == 1);
}

static void write_line(long me) {
  value = 1;
  assert(send(ends[1], "line\n", 5, 0) == 5);
}

SCENARIO(stream) {
  assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  TOGETHER(read_line, write_line);
}

static void await_event(long me) {
  struct pollfd watched = {ends[0], POLLIN, 0};
  struct epoll_event event = {EPOLLIN};
  fd_set set;
  FD_ZERO(&set);
  FD_SET(ends[0], &set);
  if (me == 0)
    assert(poll(&watched, 1, -1) == 1 && watched.revents == POLLIN);
  else if (me == 1)
    assert(select(ends[0] + 1, &set, NULL, NULL, NULL) == 1);
  else
    assert(epoll_wait(ends[1], &event, 1, -1) == 1);
  assert(value == 1);
}

static void raise_event(long me) {
  value = 1;
  eventfd_write(ends[0], 1);
}

SCENARIO(multiplex) {
  struct epoll_event event = {EPOLLIN};
  ends[0] = eventfd(0, 0);
  ends[1] = epoll_create1(0);
  epoll_ctl(ends[1], EPOLL_CTL_ADD, ends[0], &event);
  TOGETHER(await_event, await_event, await_event, raise_event);
}

static void await_event_or_exception(long me) {
  int hung_up[2];
  fd_set readable, exceptional;
  assert(pipe(hung_up) == 0 && close(hung_up[1]) == 0);
  FD_ZERO(&readable);
  FD_ZERO(&exceptional);
  FD_SET(ends[0], &readable);
  FD_SET(hung_up[0], &exceptional);
  assert(select(FD_SETSIZE, &readable, NULL, &exceptional, NULL) == 1);
}

SCENARIO(select_past_hang_up) {
  ends[0] = eventfd(0, 0);
  TOGETHER(await_event_or_exception, raise_event);
}

static void select_up_to_the_limit(long me) {
  char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fd_set *set = (fd_set *)(pages + 4096) - 1;
  mprotect(pages + 4096, 4096, PROT_NONE);
  FD_SET(ends[0], set);
  assert(select(1 << 20, set, NULL, NULL, NULL) == 1);
}

SCENARIO(wide_select) {
  ends[0] = eventfd(0, 0);
  TOGETHER(select_up_to_the_limit, raise_event);
}

static void run_child(long me) {
  int status = 0;
  const pid_t child = fork();
  if (child == 0)
    _exit(read(ends[0], received, 1) == 1 ? 7 : 1);
  assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

static void write_digit(long me) { assert(write(ends[1], &"01"[me], 1) == 1); }

SCENARIO(child) {
  assert(pipe(ends) == 0);
  TOGETHER(run_child, write_digit);
}

SCENARIO(two_writers) {
  assert(pipe(ends) == 0);
  COPIES(2, write_digit);
  assert(read(ends[0], received, 2) == 2 && received[0] == '0');
}

static sigset_t users;
static atomic_int handled;

static void handle(int signal) { handled++; }

static void await_signals(long me) {
  sigset_t none;
  int signal = 0;
  assert(sigwait(&users, &signal) == 0 && signal == SIGUSR1);
  value = 1;
  sigemptyset(&none);
  assert(sigsuspend(&none) == -1 && errno == EINTR && handled == 1);
}

SCENARIO(signals) {
  sigemptyset(&users);
  sigaddset(&users, SIGUSR1);
  sigaddset(&users, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &users, NULL);
  sigdelset(&users, SIGUSR2);
  signal(SIGUSR2, handle);
  const pthread_t waiter = spawn(await_signals, 0);
  kill(getpid(), SIGUSR1);
  pthread_kill(waiter, SIGUSR2);
  pthread_join(waiter, NULL);
}
