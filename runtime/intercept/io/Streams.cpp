#include "intercept/io/Streams.h"

#include "intercept/Annotate.h"
#include "intercept/Effects.h"
#include "intercept/io/Descriptors.h"
#include "intercept/io/StreamList.h"

namespace racewindow {
namespace {

bool hasUnwritten(const FILE *Stream) {
  return Stream->_IO_write_ptr > Stream->_IO_write_base;
}

// As for a descriptor, one field stands for the stream's being open.
void useStream(Call &C, FILE *Stream) { C.read(&Stream->_fileno); }

bool holds(const char *Cursor, const char *End, size_t Size) {
  return Cursor < End && Size <= static_cast<size_t>(End - Cursor);
}

/// Stands for the stream of a function that takes none.
constexpr size_t StandardInput = 6;
constexpr size_t StandardOutput = 7;

template <size_t Index> FILE *streamAt(Call &C) {
  if constexpr (Index >= StandardInput)
    return Index == StandardInput ? stdin : stdout;
  else
    return C.argument<FILE *>(Index);
}

/// The _unlocked functions change the stream as plain code would.
template <size_t Index, auto Model> void unlocked(Call &C) {
  if (FILE *Stream = streamAt<Index>(C))
    C.write(&Stream->_IO_write_ptr);
  C.apply(Model);
}

template <size_t Index> void putLetter(Call &C) {
  putInto(C, streamAt<Index>(C), 1);
}

template <size_t Index> void putString(Call &C, const char *Text) {
  const size_t Size = stringLength(Text) + 1;
  C.read(Text, Size);
  putInto(C, streamAt<Index>(C), Size);
}

void putItems(Call &C, const void *Items, size_t Size, size_t Count,
              FILE *Stream) {
  C.read(Items, Size * Count);
  putInto(C, Stream, Size * Count);
}

void flush(Call &C, FILE *Stream) {
  if (Stream)
    return putInto(C, Stream);
  _IO_list_lock();
  for (const FILE *Each = _IO_list_all; Each; Each = Each->_chain)
    if (hasUnwritten(Each))
      sendInto(endsOf(numberOf(Each)).Out);
  _IO_list_unlock();
}

/// Seeking writes out the buffer.
void seek(Call &C, FILE *Stream) {
  useStream(C, Stream);
  if (hasUnwritten(Stream))
    putInto(C, Stream);
}

template <size_t Index> void takeLetter(Call &C) {
  takeFrom(C, streamAt<Index>(C), 1);
}

template <size_t Index> void takeLine(Call &C) {
  takeFrom(C, streamAt<Index>(C));
  returnsString(C);
}

template <size_t Index>
void takeGrowingLine(Call &C, char **Line, size_t *Room) {
  const char *OldLine = Line ? *Line : nullptr;
  takeFrom(C, streamAt<Index>(C));
  const auto Length = C.run<ptrdiff_t>();
  if (Length < 0)
    return;
  C.write(*Line, Length + 1);
  if (*Line == OldLine)
    return;
  C.write(Line);
  C.write(Room);
}

/// The size, the count and the stream are the arguments from \p Index on.
template <size_t Index> void takeItems(Call &C, void *Items) {
  const auto Size = C.argument<size_t>(Index);
  takeFrom(C, streamAt<Index + 2>(C), Size * C.argument<size_t>(Index + 1));
  C.write(Items, Size * C.run<size_t>());
}

// Wide streams have a second buffer, which is hidden.
template <size_t Index> void putWide(Call &C) {
  putInto(C, streamAt<Index>(C));
}

template <size_t Index> void takeWide(Call &C) {
  FILE *Stream = streamAt<Index>(C);
  useStream(C, Stream);
  C.run();
  receiveFrom(endsOf(numberOf(Stream)).In);
}

void putWideString(Call &C, const wchar_t *Text) {
  C.readString(Text);
  putWide<1>(C);
}

void takeWideLine(Call &C) {
  takeWide<2>(C);
  C.writeString(C.run<wchar_t *>());
}

void openStream(Call &C) {
  if (const FILE *Stream = C.run<FILE *>())
    openDescriptor(C, Stream->_fileno);
}

// freopen flushes and closes the file but keeps the number, as dup2 does.
void reopenStream(Call &C, const char *, const char *, FILE *Stream) {
  sendInto(endsOf(numberOf(Stream)).Out);
  if (C.run())
    openDescriptor(Claims(0), Stream->_fileno);
}

void closeStream(Call &C, FILE *Stream) {
  C.write(&Stream->_fileno);
  const ChannelId Flushed =
      hasUnwritten(Stream) ? endsOf(numberOf(Stream)).Out : NoChannel;
  closeDescriptor(C, numberOf(Stream));
  sendInto(Flushed);
}

void tookStream(FILE *Stream) {
  acquireFrom(Stream);
  if (isScheduled())
    holdProcessor(+1);
}

void lockStream(Call &C, FILE *Stream) {
  C.run();
  tookStream(Stream);
}

void tryLockStream(Call &C, FILE *Stream) {
  if (!C.run<int>())
    tookStream(Stream);
}

void unlockStream(Call &, FILE *Stream) {
  releaseInto(Stream);
  if (isScheduled())
    holdProcessor(-1);
}

/// A custom stream's callbacks run under its lock, and rely on it.
struct CustomStream {
  void *Cookie;
  cookie_io_functions_t Callbacks;
};

template <auto Callback, typename... Arguments>
auto callLocked(void *Erased, Arguments... Values) {
  const auto *Stream = static_cast<CustomStream *>(Erased);
  acquireFrom(Stream);
  const auto Result = (Stream->Callbacks.*Callback)(Stream->Cookie, Values...);
  releaseInto(Stream);
  return Result;
}

int closeCustomStream(void *Erased) {
  auto *Stream = static_cast<CustomStream *>(Erased);
  const int Result = Stream->Callbacks.close
                         ? callLocked<&cookie_io_functions_t::close>(Stream)
                         : 0;
  annotate([&](Actor &) {
    destroySync(addressOf(Stream));
    destroy(Stream);
  });
  return Result;
}

CustomStream *wrapCookie(void *Cookie, cookie_io_functions_t Own) {
  const RuntimeScope Scope;
  return create<CustomStream>(Cookie, Own);
}

} // namespace

// libc's own reads and writes pass no interceptor, so a call that may reach
// past the buffer counts as one of them. On a pipe or a socket every call does,
// since another thread may be the one that empties or fills the buffer.
void putInto(Call &C, FILE *Stream, size_t Size) {
  useStream(C, Stream);
  const Ends File = endsOf(numberOf(Stream));
  if (File.IsStream ||
      !holds(Stream->_IO_write_ptr, Stream->_IO_write_end, Size))
    sendInto(File.Out);
  C.run();
}

void takeFrom(Call &C, FILE *Stream, size_t Size) {
  useStream(C, Stream);
  const bool IsBuffered =
      holds(Stream->_IO_read_ptr, Stream->_IO_read_end, Size);
  if (isScheduled() && Stream->_IO_read_ptr == Stream->_IO_read_end)
    scheduled::refillStream(C, numberOf(Stream));
  const Ends File = endsOf(numberOf(Stream));
  C.run();
  if (File.IsStream || !IsBuffered)
    receiveFrom(File.In);
}

RW_INTERCEPTOR(FILE *, fopencookie, void *Cookie, const char *Mode,
               cookie_io_functions_t Own) {
  using Table = cookie_io_functions_t;
  Table Locked = {callLocked<&Table::read, char *, size_t>,
                  callLocked<&Table::write, const char *, size_t>,
                  callLocked<&Table::seek, off64_t *, int>, closeCustomStream};
  Locked.read = Own.read ? Locked.read : nullptr;
  Locked.write = Own.write ? Locked.write : nullptr;
  Locked.seek = Own.seek ? Locked.seek : nullptr;
  if (isPassingThrough())
    return RW_REAL(fopencookie)(Cookie, Mode, Own);
  return RW_REAL(fopencookie)(wrapCookie(Cookie, Own), Mode, Locked);
}

RW_MODEL(fopen, all<readsString<0>, openStream>)
RW_MODEL(fopen64, all<readsString<0>, openStream>)
RW_MODEL(popen, all<readsString<0>, openStream>)
RW_MODEL(tmpfile, openStream)
RW_MODEL(tmpfile64, openStream)
RW_MODEL(freopen, all<readsString<0>, reopenStream>)
RW_MODEL(freopen64, all<readsString<0>, reopenStream>)
RW_MODEL(fclose, closeStream)
RW_MODEL(pclose, closeStream)

RW_MODEL(flockfile, lockStream)
RW_MODEL(ftrylockfile, tryLockStream)
RW_MODEL(funlockfile, unlockStream)

RW_MODEL(fputs, putString<1>)
RW_MODEL(puts, putString<StandardOutput>)
RW_MODEL(fwrite, putItems)
RW_MODEL(fflush, flush)
RW_MODEL(__overflow, flush)
RW_MODEL(fputc_unlocked, unlocked<1, putLetter<1>>)
RW_MODEL(putc_unlocked, unlocked<1, putLetter<1>>)
RW_MODEL(putchar_unlocked, unlocked<StandardOutput, putLetter<StandardOutput>>)
RW_MODEL(fputs_unlocked, unlocked<1, putString<1>>)
RW_MODEL(fwrite_unlocked, unlocked<3, putItems>)
RW_MODEL(fflush_unlocked, unlocked<0, flush>)

RW_MODEL(fgetc, takeLetter<0>)
RW_MODEL(getc, takeLetter<0>)
RW_MODEL(getchar, takeLetter<StandardInput>)
RW_MODEL(__uflow, takeLetter<0>)
RW_MODEL(fgets, takeLine<2>)
RW_MODEL(__fgets_chk, takeLine<3>)
RW_MODEL(getline, takeGrowingLine<2>)
RW_MODEL(getdelim, takeGrowingLine<3>)
RW_MODEL(__getdelim, takeGrowingLine<3>)
RW_MODEL(fread, takeItems<1>)
RW_MODEL(__fread_chk, takeItems<2>)
RW_MODEL(fgetc_unlocked, unlocked<0, takeLetter<0>>)
RW_MODEL(getc_unlocked, unlocked<0, takeLetter<0>>)
RW_MODEL(getchar_unlocked, unlocked<StandardInput, takeLetter<StandardInput>>)
RW_MODEL(fgets_unlocked, unlocked<2, takeLine<2>>)
RW_MODEL(__fgets_unlocked_chk, unlocked<3, takeLine<3>>)
RW_MODEL(fread_unlocked, unlocked<3, takeItems<1>>)
RW_MODEL(__fread_unlocked_chk, unlocked<4, takeItems<2>>)

RW_MODEL(fputwc, putWide<1>)
RW_MODEL(putwc, putWide<1>)
RW_MODEL(fputws, putWideString)
RW_MODEL(fgetwc, takeWide<0>)
RW_MODEL(getwc, takeWide<0>)
RW_MODEL(fgetws, takeWideLine)

RW_MODEL(fseek, seek)
RW_MODEL(fseeko, seek)
RW_MODEL(fseeko64, seek)
RW_MODEL(fsetpos, seek)
RW_MODEL(fsetpos64, seek)
RW_MODEL(rewind, seek)
RW_CLAIMS(ftell, useStream)
RW_CLAIMS(ftello, useStream)
RW_CLAIMS(ftello64, useStream)

} // namespace racewindow
