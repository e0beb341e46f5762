// The calls that move data through descriptors and System V queues.
#include "intercept/Effects.h"
#include "intercept/io/Descriptors.h"
#include "support/Syscall.h"

#include <climits>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/uio.h>

namespace racewindow {
namespace {

/// The most that one call can send. A descriptor that never waits takes a large
/// buffer in many calls, and claiming all the rest each time would be
/// quadratic.
size_t sendLimit(int Number, size_t Size, int Flags) {
  constexpr size_t SmallSize = size_t{256} << 10;
  if (Size <= SmallSize)
    return Size;
  // The kernel refuses a negative count, as from a read that failed.
  if (Size > SSIZE_MAX)
    return 0;
  const bool Waits = !(Flags & MSG_DONTWAIT) &&
                     !(rawSyscall(SYS_fcntl, Number, F_GETFL) & O_NONBLOCK);
  return Waits ? std::min<size_t>(Size, INT_MAX) : SmallSize;
}

/// Empty if the kernel will refuse it.
std::span<const iovec> claimVector(Call &C, const iovec *Parts, size_t Count) {
  if (!C.isChecked() || !Parts || Count > IOV_MAX)
    return {};
  C.read(Parts, Count * sizeof(iovec));
  return {Parts, Count};
}

void scatterInto(Call &C, const iovec *Parts, size_t Count,
                 ptrdiff_t Received) {
  if (Received < 0)
    return;
  size_t Left = Received;
  for (const iovec &Part : claimVector(C, Parts, Count)) {
    const size_t Size = std::min(Left, Part.iov_len);
    C.write(Part.iov_base, Size);
    Left -= Size;
  }
}

void gatherFrom(Call &C, int Number, const iovec *Parts, size_t Count,
                int Flags) {
  for (const iovec &Part : claimVector(C, Parts, Count))
    C.read(Part.iov_base, sendLimit(Number, Part.iov_len, Flags));
}

void receiveBytes(Call &C, int Number, void *Buffer, size_t Size, int Flags) {
  // With MSG_TRUNC the count is the whole datagram's.
  if (const ptrdiff_t Count = receive(C, Number, Flags, Data::Buffer);
      Count > 0)
    C.write(Buffer, std::min<size_t>(Count, Size));
}

void receiveFortified(Call &C, int Number, void *Buffer, size_t Size, size_t,
                      int Flags) {
  receiveBytes(C, Number, Buffer, Size, Flags);
}

void readBytes(Call &C, int Number, void *Buffer, size_t Size) {
  receiveBytes(C, Number, Buffer, Size, 0);
}

void readVector(Call &C, int Number, const iovec *Parts, int Count) {
  scatterInto(C, Parts, Count, receive(C, Number, 0, Data::Vector));
}

void sendBytes(Call &C, int Number, const void *Buffer, size_t Size,
               int Flags) {
  C.read(Buffer, sendLimit(Number, Size, Flags));
  transmit(C, Number, Flags, Data::Buffer);
}

void writeBytes(Call &C, int Number, const void *Buffer, size_t Size) {
  sendBytes(C, Number, Buffer, Size, 0);
}

void writeVector(Call &C, int Number, const iovec *Parts, int Count) {
  gatherFrom(C, Number, Parts, Count, 0);
  transmit(C, Number, 0, Data::Vector);
}

/// A buffer and then a pointer to its size, which the call updates.
template <size_t Index, auto Model> void fillsSized(Call &C) {
  const void *Buffer = C.argument<void *>(Index);
  const socklen_t *Size = C.argument<socklen_t *>(Index + 1);
  const socklen_t Room = Buffer && Size ? *Size : 0;
  C.apply(Model);
  if (C.run<int>() < 0 || !Room)
    return;
  C.write(Size);
  C.write(Buffer, std::min(Room, *Size));
}

template <size_t Index> void readsSized(Call &C) {
  C.read(C.argument<void *>(Index), C.argument<socklen_t>(Index + 1));
}

void claimReceived(Call &C, const msghdr &Message, ptrdiff_t Received) {
  C.write(&Message.msg_flags);
  C.write(&Message.msg_controllen);
  C.write(Message.msg_control, Message.msg_controllen);
  scatterInto(C, Message.msg_iov, Message.msg_iovlen, Received);
}

void passRights(msghdr Message) {
  const Address End = addressOf(Message.msg_control) + Message.msg_controllen;
  for (cmsghdr *Part = CMSG_FIRSTHDR(&Message); Part;
       Part = CMSG_NXTHDR(&Message, Part)) {
    if (Part->cmsg_level != SOL_SOCKET || Part->cmsg_type != SCM_RIGHTS)
      continue;
    const Address Last = std::min(End, addressOf(Part) + Part->cmsg_len);
    for (Address At = addressOf(CMSG_DATA(Part)); At + sizeof(int) <= Last;
         At += sizeof(int))
      passDescriptor(*pointerTo<int>(At));
  }
}

void claimSent(Call &C, int Number, const msghdr &Message, int Flags) {
  C.read(&Message);
  C.read(Message.msg_name, Message.msg_namelen);
  C.read(Message.msg_control, Message.msg_controllen);
  gatherFrom(C, Number, Message.msg_iov, Message.msg_iovlen, Flags);
  passRights(Message);
}

void receiveMessage(Call &C, int Number, const msghdr *Message, int Flags) {
  const socklen_t NameRoom = Message ? Message->msg_namelen : 0;
  const ptrdiff_t Count = receive(C, Number, Flags, Data::Message);
  if (Count < 0 || !Message)
    return;
  claimReceived(C, *Message, Count);
  if (!Message->msg_name)
    return;
  C.write(&Message->msg_namelen);
  C.write(Message->msg_name, std::min(NameRoom, Message->msg_namelen));
}

void receiveMessages(Call &C, int Number, const mmsghdr *Messages, unsigned,
                     int Flags) {
  const int Count = receive(C, Number, Flags);
  for (int I = 0; I < Count; ++I)
    claimReceived(C, Messages[I].msg_hdr, Messages[I].msg_len);
}

void sendMessage(Call &C, int Number, const msghdr *Message, int Flags) {
  if (Message)
    claimSent(C, Number, *Message, Flags);
  transmit(C, Number, Flags, Data::Message);
}

void sendMessages(Call &C, int Number, const mmsghdr *Messages, unsigned Count,
                  int Flags) {
  for (unsigned I = 0; Messages && I < Count; ++I)
    claimSent(C, Number, Messages[I].msg_hdr, Flags);
  transmit(C, Number, Flags);
}

void takes(Call &C, int Number) { receive(C, Number); }

void gives(Call &C, int Number) { transmit(C, Number); }

/// Tells the other end something, and never waits.
void signals(Call &C, int Number) { sendInto(useDescriptor(C, Number).Out); }

void uses(Call &C, int Number) { useDescriptor(C, Number); }

void acceptConnection(Call &C, int Listener) {
  openDescriptor(C, receive(C, Listener));
}

template <size_t From, size_t To> void forwards(Call &C) {
  const Ends Source = useDescriptor(C, C.argument<int>(From));
  receiveFrom(Source.In);
  // The data may be sent only while the call waits, and be read before it
  // returns.
  if (Source.IsStream)
    watchChannel(endsOf(C.argument<int>(To)).Out, Source.In);
  transmit(C, C.argument<int>(To));
  receiveFrom(Source.In);
}

/// The pipe's end decides the direction. It may move only a part.
void spliceVector(Call &C, int Number, const iovec *Parts, int Count,
                  unsigned Options) {
  const int Flags = Options & SPLICE_F_NONBLOCK ? MSG_DONTWAIT : 0;
  // It does not heed O_NONBLOCK, with which the scheduler tries other calls.
  if (isScheduled())
    C.replaceArgument(3, Options | SPLICE_F_NONBLOCK);
  if ((rawSyscall(SYS_fcntl, Number, F_GETFL) & O_ACCMODE) == O_RDONLY)
    return scatterInto(C, Parts, Count, receive(C, Number, Flags));
  gatherFrom(C, Number, Parts, Count, Flags);
  transmit(C, Number, Flags);
}

/// System V queues and semaphores, which are numbered apart from descriptors.
ChannelId systemChannel(int Id) { return channelNamed(0, Id); }

void sendToQueue(Call &C, int Id, const void *Message, size_t Size) {
  C.read(Message, sizeof(long) + std::min<size_t>(Size, INT_MAX));
  sendInto(systemChannel(Id));
}

void receiveFromQueue(Call &C, int Id, const void *Message) {
  if (const auto Size = C.run<ptrdiff_t>(); Size >= 0) {
    receiveFrom(systemChannel(Id));
    C.write(Message, sizeof(long) + Size);
  }
}

void changeSemaphores(Call &C, int Id) {
  sendInto(systemChannel(Id));
  if (!C.run<int>())
    receiveFrom(systemChannel(Id));
}

} // namespace

// A model passes on six arguments, and this has seven.
RW_INTERCEPTOR(Word, __recvfrom_chk, Word Number, Word Buffer, size_t Size,
               size_t Room, Word Flags, Word Sender, Word SenderSize) {
  static constinit RealFunction<Call::Function> Plain("recvfrom");
  if (Size > Room)
    return RW_REAL(__recvfrom_chk)(Number, Buffer, Size, Room, Flags, Sender,
                                   SenderSize);
  return runModel<fillsSized<4, receiveBytes>, Callers::All>(
      {RW_CALLER_PC(),
       Plain.get(),
       {Number, Buffer, Size, Flags, Sender, SenderSize}});
}

RW_MODEL(read, readBytes)
RW_MODEL(pread, readBytes)
RW_MODEL(pread64, readBytes)
RW_MODEL(__read_chk, readBytes)
RW_MODEL(__pread_chk, readBytes)
RW_MODEL(__pread64_chk, readBytes)
RW_MODEL(mq_receive, readBytes)
RW_MODEL(mq_timedreceive, readBytes)
RW_MODEL(readv, readVector)
RW_MODEL(preadv, readVector)
RW_MODEL(preadv2, readVector)
RW_MODEL(preadv64, readVector)
RW_MODEL(preadv64v2, readVector)
RW_MODEL(recv, receiveBytes)
RW_MODEL(recvfrom, fillsSized<4, receiveBytes>)
RW_MODEL(__recv_chk, receiveFortified)
RW_MODEL(recvmsg, receiveMessage)
RW_MODEL(recvmmsg, receiveMessages)
RW_MODEL(eventfd_read, all<takes, fills<1, eventfd_t>>)
RW_MODEL(accept, fillsSized<1, acceptConnection>)
RW_MODEL(accept4, fillsSized<1, acceptConnection>)

RW_MODEL(write, writeBytes)
RW_MODEL(pwrite, writeBytes)
RW_MODEL(pwrite64, writeBytes)
RW_MODEL(mq_send, writeBytes)
RW_MODEL(mq_timedsend, writeBytes)
RW_MODEL(writev, writeVector)
RW_MODEL(pwritev, writeVector)
RW_MODEL(pwritev2, writeVector)
RW_MODEL(pwritev64, writeVector)
RW_MODEL(pwritev64v2, writeVector)
RW_MODEL(send, sendBytes)
RW_MODEL(sendto, all<readsSized<4>, sendBytes>)
RW_MODEL(sendmsg, sendMessage)
RW_MODEL(sendmmsg, sendMessages)
RW_MODEL(eventfd_write, gives)
RW_MODEL(sendfile, forwards<1, 0>)
RW_MODEL(sendfile64, forwards<1, 0>)
RW_MODEL(splice, forwards<0, 2>)
RW_MODEL(copy_file_range, forwards<0, 2>)
RW_MODEL(tee, forwards<0, 1>)
RW_MODEL(vmsplice, spliceVector)
RW_MODEL(connect, all<readsSized<1>, signals>)
RW_MODEL(shutdown, signals)
RW_MODEL(timerfd_settime, all<reads<2, itimerspec>, signals>)

RW_CLAIMS(bind, all<readsSized<1>, uses>)
RW_CLAIMS(setsockopt, all<readsSized<3>, uses>)
RW_CLAIMS(getsockopt, fillsSized<3, uses>)
RW_CLAIMS(getsockname, fillsSized<1, uses>)
RW_CLAIMS(getpeername, fillsSized<1, uses>)
RW_CLAIMS(fstat, all<uses, fills<1, struct stat>>)
RW_CLAIMS(fstat64, all<uses, fills<1, struct stat>>)
RW_CLAIMS(listen, uses)
RW_CLAIMS(lseek, uses)
RW_CLAIMS(lseek64, uses)
RW_CLAIMS(fsync, uses)
RW_CLAIMS(fdatasync, uses)
RW_CLAIMS(ftruncate, uses)
RW_CLAIMS(ftruncate64, uses)

RW_MODEL(msgsnd, sendToQueue)
RW_MODEL(msgrcv, receiveFromQueue)
RW_MODEL(semop, changeSemaphores)
RW_MODEL(semtimedop, changeSemaphores)

} // namespace racewindow
