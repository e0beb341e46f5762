// Blocking I/O. The kernel says when a real call would not block.
#include "intercept/io/Descriptors.h"
#include "intercept/scheduled/Remainder.h"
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

constexpr const char *ReadStep = "read a descriptor";

Step namedStep(const Call &C, const char *Name) {
  Step Next = stepOn(StepKind::System, nullptr, C.caller());
  Next.Name = Name;
  return Next;
}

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
  const Wait Next{.What = namedStep(C, Name),
                  .IsReady = IsReady,
                  .Context = Set,
                  .Deadline = Due,
                  .Action = "waits for a file descriptor",
                  .EndsOn = EndsOn,
                  .IsExternal = isAnyExternal};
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

bool mayBlock(int Descriptor, int Flags, short Event) {
  const long Status = statusFlags(Descriptor);
  const int WrongWay = Event == POLLIN ? O_WRONLY : O_RDONLY;
  return Status >= 0 && !(Status & O_NONBLOCK) && !(Flags & MSG_DONTWAIT) &&
         (Status & O_ACCMODE) != WrongWay;
}

VirtualTime socketDeadline(int Descriptor, int Option) {
  timeval Span{};
  socklen_t Size = sizeof Span;
  rawSyscall(SYS_getsockopt, Descriptor, SOL_SOCKET, Option, &Span, &Size);
  return Span.tv_sec || Span.tv_usec
             ? *deadlineAfter({Span.tv_sec, Span.tv_usec * 1000})
             : Never;
}

/// Returns an error number. Unless \p Waits, the step can be taken at any time.
int awaitOne(Call &C, int Descriptor, int Flags, short Event,
             bool Waits = true) {
  const bool Reads = Event == POLLIN;
  const char *Name = Reads ? ReadStep : "write a descriptor";
  if (!mayBlock(Descriptor, Flags, Event)) {
    reach(namedStep(C, Name));
    return 0;
  }
  const int Error = errorOf(awaitAny(
      C, [&](Watched &Set) { Set.push({Descriptor, Event, 0}); }, Name,
      socketDeadline(Descriptor, Reads ? SO_RCVTIMEO : SO_SNDTIMEO),
      Interruption::UnlessRestart,
      Waits && (Reads || !isOwnOutput(Descriptor)) ? isAnyReady : nullptr));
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
  // Some calls return an int.
  return static_cast<int>(Count) == -1 ? -1 : Count;
}

bool isChannel(int Descriptor) {
  struct stat Status{};
  rawSyscall(SYS_fstat, Descriptor, &Status);
  return (S_ISFIFO(Status.st_mode) || S_ISSOCK(Status.st_mode)) &&
         !isOwnOutput(Descriptor);
}

bool hasInput(int Descriptor) {
  pollfd Entry{Descriptor, POLLIN, 0};
  return rawSyscall(SYS_poll, &Entry, 1, 0) > 0;
}

/// Answers a call that needs no input: it asks for nothing, or is refused.
/// Trying it changes a flag that other processes may share, and would see.
bool answersWithoutInput(Call &C, int Descriptor, Data Form) {
  const bool IsEmpty = Form == Data::Buffer && !C.argument<size_t>(2);
  if (!IsEmpty && (isInherited(Descriptor) || hasChildren()))
    return false;
  const int Before = errno;
  pthread_testcancel();
  Call Attempt = C;
  const ptrdiff_t Count = runWithoutBlocking(Attempt, Descriptor);
  if (Count < 0 && errno == EAGAIN) {
    errno = Before;
    return false;
  }
  C.answer(Count);
  return true;
}

/// The step of a blocking call that takes input. Returns false if it has
/// answered the call.
bool awaitInput(Call &C, int Descriptor, int Flags, Data Form) {
  int Error = 0;
  if (hasInput(Descriptor)) {
    Error = awaitOne(C, Descriptor, Flags, POLLIN, /*Waits=*/false);
    if (!Error && hasInput(Descriptor))
      return true;
  }
  if (!Error && answersWithoutInput(C, Descriptor, Form)) {
    const int Outcome = errno;
    reach(namedStep(C, ReadStep));
    errno = Outcome;
    return false;
  }
  if (!Error)
    Error = awaitOne(C, Descriptor, Flags, POLLIN);
  if (Error)
    fail(C, Error);
  return !Error;
}

bool waitsForAll(int Descriptor, int Flags) {
  int Type = 0;
  socklen_t Size = sizeof Type;
  if ((Flags & (MSG_WAITALL | MSG_PEEK | MSG_OOB)) == MSG_WAITALL)
    rawSyscall(SYS_getsockopt, Descriptor, SOL_SOCKET, SO_TYPE, &Type, &Size);
  return Type == SOCK_STREAM;
}

/// Follows the call's first step.
void moveAll(Call &C, int Descriptor, int Flags, Data Form, short Event) {
  Remainder Rest(C, Form, Event == POLLIN);
  for (;;) {
    Call Piece = Rest.next();
    const ptrdiff_t Count = runWithoutBlocking(Piece, Descriptor);
    noteTransfer(Descriptor, Count);
    const bool GoesOn = Count < 0 ? errno == EAGAIN : Rest.advance(Count);
    const int Error = GoesOn ? awaitOne(C, Descriptor, Flags, Event) : 0;
    if (Error && !Rest.moved())
      return fail(C, Error);
    if (Error || !GoesOn)
      return C.answer(Rest.moved() ? Rest.moved() : Count);
  }
}

/// The kernel refuses these at once.
bool hasBadCount(const Call &C, Multiplexer Kind) {
  return Kind == Multiplexer::Select
             ? C.argument<int>(0) < 0
             : Kind == Multiplexer::Epoll && C.argument<int>(2) <= 0;
}

void listWatched(const Call &C, Multiplexer Kind, Watched &Set) {
  if (Kind == Multiplexer::Poll) {
    Set.append({C.argument<pollfd *>(0), C.argument<nfds_t>(1)});
  } else if (Kind == Multiplexer::Epoll) {
    Set.push({C.argument<int>(0), POLLIN, 0});
  } else {
    constexpr short Events[] = {POLLIN, POLLOUT, POLLPRI};
    const int Limit = selectedBits(C.argument<int>(0));
    for (size_t I = 0; I < std::size(Events); ++I)
      for (int Number = 0; C.argument<Word>(I + 1) && Number < Limit; ++Number)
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

void takeInput(Call &C, int Descriptor, int Flags, Data Form) {
  if (!mayBlock(Descriptor, Flags, POLLIN))
    reach(namedStep(C, ReadStep));
  else if (awaitInput(C, Descriptor, Flags, Form) && Form != Data::Otherwise &&
           waitsForAll(Descriptor, Flags))
    return moveAll(C, Descriptor, Flags, Form, POLLIN);
  noteTransfer(Descriptor, C.run<int>());
}

// poll asks for more room than a write may need, so one that can be made in
// pieces is simply tried.
bool awaitRoom(Call &C, int Descriptor, int Flags, Data Form) {
  const int Error = awaitOne(C, Descriptor, Flags, POLLOUT,
                             Form == Data::Otherwise || !isChannel(Descriptor));
  if (Error)
    fail(C, Error);
  return !Error;
}

void close(Call &C, int Descriptor) {
  if (!isChannel(Descriptor))
    return;
  reach(namedStep(C, "close a descriptor"));
  noteTransfer(Descriptor, 0);
}

void refillStream(Call &C, int Descriptor) {
  while (isChannel(Descriptor) && awaitOne(C, Descriptor, 0, POLLIN) == EINTR) {
  }
  noteTransfer(Descriptor, 0);
}

void giveOutput(Call &C, int Descriptor, int Flags, Data Form) {
  if (mayBlock(Descriptor, Flags, POLLOUT) && isChannel(Descriptor))
    moveAll(C, Descriptor, Flags, Form, POLLOUT);
  else
    noteTransfer(Descriptor, C.run<int>());
}

void awaitDescriptors(Call &C, Multiplexer Kind, Timeout Form, bool TakesMask) {
  const size_t Index = Kind == Multiplexer::Poll    ? 2
                       : Kind == Multiplexer::Epoll ? 3
                                                    : 4;
  const std::optional<VirtualTime> Due =
      deadlineFrom(C.argument<Word>(Index), Form);
  if (!Due || hasBadCount(C, Kind))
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
