// The calls after which libc starts threads of its own, to notify the program
// or to do its I/O.
#include "intercept/io/Descriptors.h"
#include "intercept/threads/SystemThread.h"

#include <aio.h>

namespace racewindow {
namespace {

void askForNotification(Call & /*C*/) {
  const RuntimeScope Scope;
  releaseToAdoptedThreads(*CurrentActor);
}

// libc's threads pass no interceptor, so the request and its result stand for
// the transfer.
void startWrite(Call &C, const aiocb *Request) {
  askForNotification(C);
  sendInto(endsOf(Request->aio_fildes).Out);
}

void startList(Call &C, int /*Mode*/, const aiocb *const *List, int Count) {
  askForNotification(C);
  for (int I = 0; I < Count; ++I)
    if (List[I] && List[I]->aio_lio_opcode == LIO_WRITE)
      sendInto(endsOf(List[I]->aio_fildes).Out);
}

void takeResult(Call & /*C*/, const aiocb *Request) {
  // libc stores the opcode even if the request came without a list.
  if (Request->aio_lio_opcode == LIO_READ)
    receiveFrom(endsOf(Request->aio_fildes).In);
}

void askIfDone(Call &C, const aiocb *Request) {
  if (!C.run<int>())
    takeResult(C, Request);
}

} // namespace

RW_MODEL(timer_create, askForNotification)
RW_MODEL(timer_settime, askForNotification)
RW_MODEL(mq_notify, askForNotification)
RW_MODEL(getaddrinfo_a, askForNotification)

RW_MODEL(aio_read, askForNotification)
RW_MODEL(aio_read64, askForNotification)
RW_MODEL(aio_fsync, askForNotification)
RW_MODEL(aio_fsync64, askForNotification)
RW_MODEL(aio_write, startWrite)
RW_MODEL(aio_write64, startWrite)
RW_MODEL(lio_listio, startList)
RW_MODEL(lio_listio64, startList)
RW_MODEL(aio_error, askIfDone)
RW_MODEL(aio_error64, askIfDone)
RW_MODEL(aio_return, takeResult)
RW_MODEL(aio_return64, takeResult)

} // namespace racewindow
