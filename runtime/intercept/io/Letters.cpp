// fputc and its kin. libc takes a few nanoseconds for a character that fits the
// buffer, so that case does no more than it must.
#include "intercept/io/Descriptors.h"
#include "intercept/io/Streams.h"
#include "support/Syscall.h"

#include <linux/futex.h>
#include <sys/single_threaded.h>

namespace racewindow {
namespace {

constinit RealFunction<Call::Function> RealPut("fputc");

/// The thread's last character. Until its time changes, another one is the same
/// use of the stream, and needs no check.
struct LastPut {
  const FILE *Stream;
  Epoch When;

  /// Null unless each character counts as sent.
  Sender *Into;
};

RW_THREAD_LOCAL LastPut Last{};

RW_INLINE bool hasRoom(const FILE *Stream) {
  return Stream->_IO_write_ptr < Stream->_IO_write_end;
}

void putLetter(Call &C, int, FILE *Stream) {
  const bool Fits = hasRoom(Stream);
  putInto(C, Stream, 1);
  const RuntimeScope Scope;
  const Thread &T = Scope.thread();
  Last = {};
  if (!Fits || !C.isChecked() || T.IgnoredAccesses || !Stream->_lock)
    return;
  const Ends File = endsOf(numberOf(Stream));
  Last = {Stream, T.Now, File.IsStream ? senderInto(File.Out, T) : nullptr};
}

[[gnu::noinline]] int putByModel(int Letter, FILE *Stream, Pc Caller) {
  return static_cast<int>(runModel<putLetter, Callers::All>(
      {Caller, RealPut.get(), {static_cast<Word>(Letter), addressOf(Stream)}}));
}

RW_INLINE void putIntoBuffer(int Letter, FILE *Stream) {
  *Stream->_IO_write_ptr++ = static_cast<char>(Letter);
}

// glibc's lock starts with a futex: 0 if free, 1 if held, and 2 if also
// awaited. The scope keeps handlers out, so the lock needs no owner.
RW_INLINE bool repeatPut(int Letter, FILE *Stream) {
  if (isPassingThrough())
    return false;
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  auto *Lock = static_cast<int *>(Stream->_lock);
  int Free = 0;
  if (Last.Stream != Stream || Last.When != T.Now ||
      (Last.Into && !Last.Into->standsFor(T)) ||
      !__atomic_compare_exchange_n(Lock, &Free, 1, false, __ATOMIC_ACQUIRE,
                                   __ATOMIC_RELAXED))
    return false;
  if (Last.Into) {
    Last.Into->sendAgain(T);
    Last.When = T.Now;
  }
  const bool Fits = hasRoom(Stream);
  if (Fits) [[likely]]
    putIntoBuffer(Letter, Stream);
  if (__atomic_exchange_n(Lock, 0, __ATOMIC_RELEASE) > 1) [[unlikely]]
    rawSyscall(SYS_futex, Lock, FUTEX_WAKE_PRIVATE, 1);
  return Fits;
}

[[gnu::noinline]] int putAmongThreads(int Letter, FILE *Stream, Pc Caller) {
  return repeatPut(Letter, Stream) ? static_cast<unsigned char>(Letter)
                                   : putByModel(Letter, Stream, Caller);
}

/// All that the first thread does happens before any other starts.
RW_INLINE bool hasAlwaysBeenAlone() {
  return __libc_single_threaded && !loadShared(Slots[1]);
}

RW_INLINE int put(int Letter, FILE *Stream, Pc Caller) {
  if (!hasRoom(Stream)) [[unlikely]]
    return putByModel(Letter, Stream, Caller);
  if (!hasAlwaysBeenAlone())
    return putAmongThreads(Letter, Stream, Caller);
  putIntoBuffer(Letter, Stream);
  return static_cast<unsigned char>(Letter);
}

} // namespace

RW_DEFINE_SYMBOL(int, fputc, int Letter, FILE *Stream) {
  return put(Letter, Stream, RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, putc, int Letter, FILE *Stream) {
  return put(Letter, Stream, RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, putchar, int Letter) {
  return put(Letter, stdout, RW_CALLER_PC());
}

} // namespace racewindow
