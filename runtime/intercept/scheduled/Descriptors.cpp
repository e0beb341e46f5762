// Blocking I/O. The kernel says when a real call would not block.
#include "intercept/scheduled/Waiting.h"
#include "report/SignalMask.h"
#include "schedule/Process.h"
#include "schedule/state/State.h"

#include <climits>
#include <fcntl.h>
#include <poll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

namespace racewindow::scheduled {
namespace {

using Watched = Vector<pollfd>;

bool isAnyReady(const void *Erased) {
  const Watched &Set = *static_cast<const Watched *>(Erased);
  return rawSyscall(SYS_poll, Set.data(), Set.size(), 0) > 0;
}

// poll tells of a hang-up or an error unasked, where select does not.
bool isAnySelected(const void *Erased) {
  const auto Counts = [](const pollfd &Each) {
    const int Unasked = Each.events == POLLIN    ? POLLHUP | POLLERR
                        : Each.events == POLLOUT ? POLLERR
                                                 : 0;
    return (Each.revents & (Each.events | Unasked | POLLNVAL)) != 0;
  };
  return isAnyReady(Erased) &&
         std::ranges::any_of(*static_cast<const Watched *>(Erased), Counts);
}

bool isAnyExternal(const void *Erased) {
  return std::ranges::any_of(
      *static_cast<const Watched *>(Erased), [](const pollfd &Each) {
        return Each.fd >= 0 && !isPrivateDescriptor(Each.fd);
      });
}

/// Fills the list inside a scope. It leaks if the thread is cancelled.
template <typename Filler>
WaitResult awaitAny(Call &C, Filler Fill, const char *Name, VirtualTime Due,
                    Interruption EndsOn, bool (*IsReady)(const void *)) {
  Watched *Set = nullptr;
  {
    const RuntimeScope Scope;
    Fill(*(Set = create<Watched>()));
  }
  Wait Next{.What = stepOn(StepKind::System, nullptr, C.caller()),
            .IsReady = IsReady,
            .Context = Set,
            .Deadline = Due,
            .Action = "waits for a file descriptor",
            .EndsOn = EndsOn,
            .IsExternal = isAnyExternal};
  Next.What.Name = Name;
  const WaitResult Result = awaitOrCancel(Next);
  const RuntimeScope Scope;
  destroy(Set);
  return Result;
}

/// A search drops the program's output and a replay shows it, so what it leads
/// to must not change the steps.
bool isOwnOutput(int Descriptor) {
  return (Descriptor == STDOUT_FILENO || Descriptor == STDERR_FILENO) &&
         isInherited(Descriptor);
}

long statusFlags(int Descriptor) {
  return rawSyscall(SYS_fcntl, Descriptor, F_GETFL);
}

bool mayBlock(int Descriptor, int Flags) {
  const long Status = statusFlags(Descriptor);
  return Status >= 0 && !(Status & O_NONBLOCK) && !(Flags & MSG_DONTWAIT);
}

VirtualTime socketDeadline(int Descriptor, int Option) {
  timeval Span{};
  socklen_t Size = sizeof Span;
  rawSyscall(SYS_getsockopt, Descriptor, SOL_SOCKET, Option, &Span, &Size);
  return Span.tv_sec || Span.tv_usec
             ? *deadlineAfter({Span.tv_sec, Span.tv_usec * 1000})
             : Never;
}

/// Returns an error number.
int awaitOne(Call &C, int Descriptor, int Flags, short Event) {
  const bool Reads = Event == POLLIN;
  const char *Name = Reads ? "read a descriptor" : "write a descriptor";
  const bool IsWrongWay =
      (statusFlags(Descriptor) & O_ACCMODE) == (Reads ? O_WRONLY : O_RDONLY);
  if (!mayBlock(Descriptor, Flags) || IsWrongWay) {
    Step Next = stepOn(StepKind::System, nullptr, C.caller());
    Next.Name = Name;
    reach(Next);
    return 0;
  }
  const int Error = errorOf(awaitAny(
      C, [&](Watched &Set) { Set.push({Descriptor, Event, 0}); }, Name,
      socketDeadline(Descriptor, Reads ? SO_RCVTIMEO : SO_SNDTIMEO),
      Interruption::UnlessRestart,
      !Reads && isOwnOutput(Descriptor) ? nullptr : isAnyReady));
  return Error == ETIMEDOUT ? EAGAIN : Error;
}

void noteTransfer(int Descriptor, ptrdiff_t Count) {
  if (Count < 0)
    return;
  noteEffect();
  noteHiddenEffect(mixHash(Descriptor, Count));
}

// Room for some is not room for all, so the call must not wait for the rest.
ptrdiff_t runWithoutBlocking(Call &C, int Descriptor) {
  const long Status = statusFlags(Descriptor);
  rawSyscall(SYS_fcntl, Descriptor, F_SETFL, Status | O_NONBLOCK);
  const auto Count = C.run<ptrdiff_t>();
  rawSyscall(SYS_fcntl, Descriptor, F_SETFL, Status);
  return Count;
}

bool isChannel(int Descriptor) {
  struct stat Status{};
  rawSyscall(SYS_fstat, Descriptor, &Status);
  return (S_ISFIFO(Status.st_mode) || S_ISSOCK(Status.st_mode)) &&
         !isOwnOutput(Descriptor);
}

void listWatched(const Call &C, Multiplexer Kind, Watched &Set) {
  if (Kind == Multiplexer::Poll) {
    Set.append({C.argument<pollfd *>(0), C.argument<nfds_t>(1)});
  } else if (Kind == Multiplexer::Epoll) {
    Set.push({C.argument<int>(0), POLLIN, 0});
  } else {
    constexpr short Events[] = {POLLIN, POLLOUT, POLLPRI};
    for (size_t I = 0; I < std::size(Events); ++I)
      for (int Number = 0;
           C.argument<Word>(I + 1) && Number < C.argument<int>(0); ++Number)
        if ((C.argument<uint8_t *>(I + 1)[Number / 8] >> (Number % 8)) & 1)
          Set.push({Number, Events[I], 0});
  }
}

std::optional<VirtualTime> deadlineFrom(Word Given, Timeout Form) {
  if (Form == Timeout::Milliseconds) {
    const auto Count = static_cast<int>(Given);
    return Count < 0 ? Never : deadlineAfter(toTimespec(Count * Millisecond));
  }
  if (!Given)
    return Never;
  timespec Span = *pointerTo<timespec>(Given);
  if (Form == Timeout::Timeval)
    Span = {Span.tv_sec + (Span.tv_nsec / 1'000'000),
            Span.tv_nsec % 1'000'000 * 1000};
  return deadlineAfter(Span);
}

} // namespace

void awaitInput(Call &C, int Descriptor, int Flags) {
  if (const int Error = awaitOne(C, Descriptor, Flags, POLLIN))
    return fail(C, Error);
  noteTransfer(Descriptor, C.run<int>());
}

bool awaitRoom(Call &C, int Descriptor, int Flags) {
  const int Error = awaitOne(C, Descriptor, Flags, POLLOUT);
  if (Error)
    fail(C, Error);
  return !Error;
}

void close(Call &C, int Descriptor) {
  if (!isChannel(Descriptor))
    return;
  Step Next = stepOn(StepKind::System, nullptr, C.caller());
  Next.Name = "close a descriptor";
  reach(Next);
  noteTransfer(Descriptor, 0);
}

void refillStream(Call &C, int Descriptor) {
  while (isChannel(Descriptor) && awaitOne(C, Descriptor, 0, POLLIN) == EINTR) {
  }
  noteTransfer(Descriptor, 0);
}

void transmit(Call &C, int Descriptor, int Flags, bool IsPlainBuffer) {
  if (!mayBlock(Descriptor, Flags) || !isChannel(Descriptor))
    return noteTransfer(Descriptor, C.run<int>());
  Call Rest = C;
  ptrdiff_t Sent = 0;
  for (;;) {
    Call Attempt = Rest;
    const ptrdiff_t Count = runWithoutBlocking(Attempt, Descriptor);
    noteTransfer(Descriptor, Count);
    Sent += std::max<ptrdiff_t>(Count, 0);
    const bool GoesOn = Count < 0
                            ? errno == EAGAIN
                            : IsPlainBuffer && Sent < C.argument<ptrdiff_t>(2);
    const int Error = GoesOn ? awaitOne(C, Descriptor, Flags, POLLOUT) : 0;
    if (Error && !Sent)
      return fail(C, Error);
    if (Error || !GoesOn)
      return C.answer(Sent ? Sent : Count);
    Rest.replaceArgument(1, C.argument<Word>(1) + Sent);
    Rest.replaceArgument(2, C.argument<Word>(2) - Sent);
  }
}

void awaitDescriptors(Call &C, Multiplexer Kind, Timeout Form, bool TakesMask) {
  const size_t Index = Kind == Multiplexer::Poll    ? 2
                       : Kind == Multiplexer::Epoll ? 3
                                                    : 4;
  const std::optional<VirtualTime> Due =
      deadlineFrom(C.argument<Word>(Index), Form);
  if (!Due)
    return;
  std::optional<ScopedSignalMask> Meanwhile;
  if (const uint64_t *Mask =
          TakesMask ? C.argument<uint64_t *>(Index + 1) : nullptr)
    Meanwhile.emplace(*Mask);
  const WaitResult Result = awaitAny(
      C, [&](Watched &Set) { listWatched(C, Kind, Set); }, "poll descriptors",
      *Due, Interruption::AnyHandler,
      Kind == Multiplexer::Select ? isAnySelected : isAnyReady);
  if (Form == Timeout::Timeval && *Due != Never)
    *C.argument<timeval *>(Index) = toTimeval(timeLeftUntil(*Due));
  if (Result == WaitResult::Interrupted)
    return fail(C, EINTR);
  timespec AtOnce{};
  C.replaceArgument(Index,
                    Form == Timeout::Milliseconds ? 0 : addressOf(&AtOnce));
  C.run();
}

} // namespace racewindow::scheduled
