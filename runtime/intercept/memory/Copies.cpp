// The functions that copy and fill a given number of bytes, and the hooks that
// stand for them in instrumented code.
#include "abi/Hooks.h"
#include "intercept/Call.h"

namespace racewindow {

RW_DECLARE_REAL(void *, memmove, void *, const void *, size_t);
RW_DECLARE_REAL(void *, memset, void *, int, size_t);

namespace {

template <typename Char>
void copy(Call &C, Char *To, const Char *From, size_t Count) {
  C.read(From, Count * sizeof(Char));
  C.write(To, Count * sizeof(Char));
}

void copyReversed(Call &C, const char *From, char *To, size_t Size) {
  copy(C, To, From, Size);
}

void copyUntil(Call &C, char *To, const char *From, int, size_t Size) {
  const char *End = C.run<char *>();
  copy(C, To, From, End ? End - To : Size);
}

template <typename Char> void fill(Call &C, Char *To, int, size_t Count) {
  C.write(To, Count * sizeof(Char));
}

void clear(Call &C, void *To, size_t Size) { C.write(To, Size); }

RW_INLINE void *copyForProgram(Pc Site, void *To, const void *From,
                               size_t Size) {
  checkRead(Site, From, Size, Origin::Instrumented);
  checkWrite(Site, To, Size, Origin::Instrumented);
  return RW_REAL(memmove)(To, From, Size);
}

} // namespace

RW_CLAIMS(memcpy, copy<char>)
RW_CLAIMS(memmove, copy<char>)
RW_CLAIMS(mempcpy, copy<char>)
RW_CLAIMS(__mempcpy, copy<char>)
RW_CLAIMS(__memcpy_chk, copy<char>)
RW_CLAIMS(__memmove_chk, copy<char>)
RW_CLAIMS(__mempcpy_chk, copy<char>)
RW_CLAIMS(wmemcpy, copy<wchar_t>)
RW_CLAIMS(wmemmove, copy<wchar_t>)
RW_CLAIMS(__wmemcpy_chk, copy<wchar_t>)
RW_CLAIMS(__wmemmove_chk, copy<wchar_t>)
RW_CLAIMS(bcopy, copyReversed)
RW_CLAIMS(memccpy, copyUntil)
RW_CLAIMS(memset, fill<char>)
RW_CLAIMS(__memset_chk, fill<char>)
RW_CLAIMS(wmemset, fill<wchar_t>)
RW_CLAIMS(__wmemset_chk, fill<wchar_t>)
RW_CLAIMS(bzero, clear)
RW_CLAIMS(explicit_bzero, clear)
RW_CLAIMS(__explicit_bzero_chk, clear)

} // namespace racewindow

using namespace racewindow;

void *__racewindow_memcpy(void *To, const void *From, size_t Size) {
  return copyForProgram(RW_CALLER_PC(), To, From, Size);
}

void *__racewindow_memmove(void *To, const void *From, size_t Size) {
  return copyForProgram(RW_CALLER_PC(), To, From, Size);
}

void *__racewindow_memset(void *To, int Byte, size_t Size) {
  checkWrite(RW_CALLER_PC(), To, Size, Origin::Instrumented);
  return RW_REAL(memset)(To, Byte, Size);
}
