// Waiting for descriptors. To learn that one is ready is to hear from whoever
// made it so, even if nothing is read.
#include "intercept/io/Descriptors.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

namespace racewindow {
namespace {

void pollSet(Call &C, pollfd *Entries, nfds_t Count) {
  if (C.run<int>() < 0)
    return;
  for (const pollfd &Entry : std::span(Entries, Count))
    if (Entry.revents & ~POLLOUT)
      receiveFrom(endsOf(Entry.fd).In);
  for (const pollfd &Entry : std::span(Entries, Count)) {
    C.read(&Entry, offsetof(pollfd, revents));
    C.write(&Entry.revents);
  }
}

void selectSet(Call &C, int Limit, const char *Readable, const char *Writable,
               const char *Failed) {
  if (C.run<int>() < 0)
    return;
  Limit = selectedBits(Limit);
  for (int Number = 0; Readable && Number < Limit; ++Number)
    if ((Readable[Number / 8] >> (Number % 8)) & 1)
      receiveFrom(endsOf(Number).In);
  for (const char *Set : {Readable, Writable, Failed})
    C.write(Set, roundUp(Limit, 64) / 8);
}

// Programs hand objects to the waiting thread through the event's data.
void changeWatch(Call &C, int Set, int Operation, int Number,
                 const epoll_event *Event) {
  const Ends Own = useDescriptor(C, Set);
  if (Operation == EPOLL_CTL_DEL)
    return;
  C.read(Event);
  watchChannel(Own.In, endsOf(Number).In);
  sendInto(Own.Out);
}

void awaitEvents(Call &C, int Set, const epoll_event *Events) {
  const Ends Own = useDescriptor(C, Set);
  if (const int Count = C.run<int>(); Count > 0) {
    receiveFrom(Own.In);
    C.write(Events, Count * sizeof(epoll_event));
  }
}

void countReady(Call &C, int Number, unsigned Request, const int *Count) {
  if (Request != FIONREAD || C.run<int>())
    return;
  if (*Count)
    receiveFrom(endsOf(Number).In);
  C.write(Count);
}

} // namespace

using scheduled::multiplexes; // NOLINT(misc-unused-using-decls): see below.
using enum scheduled::Multiplexer;
using enum scheduled::Timeout;
RW_MODEL(poll, all<multiplexes<Poll, Milliseconds>, pollSet>)
RW_MODEL(ppoll, all<multiplexes<Poll, Timespec, true>, pollSet>)
RW_MODEL(__poll_chk, all<multiplexes<Poll, Milliseconds>, pollSet>)
RW_MODEL(__ppoll_chk, all<multiplexes<Poll, Timespec, true>, pollSet>)
RW_MODEL(select, all<multiplexes<Select, Timeval>, selectSet>)
RW_MODEL(pselect, all<multiplexes<Select, Timespec, true>, selectSet>)
RW_MODEL(ioctl, countReady)
RW_MODEL(epoll_ctl, changeWatch)
RW_MODEL(epoll_wait, all<multiplexes<Epoll, Milliseconds>, awaitEvents>)
RW_MODEL(epoll_pwait, all<multiplexes<Epoll, Milliseconds, true>, awaitEvents>)
RW_MODEL(epoll_pwait2, all<multiplexes<Epoll, Timespec, true>, awaitEvents>)

} // namespace racewindow
