// The functions that copy and fill a given number of bytes, and the hooks that
// stand for them in instrumented code.
#include "abi/Hooks.h"
#include "detect/CallAccess.h"
#include "intercept/Call.h"

namespace racewindow {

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

RW_INLINE void checkCopy(Pc Site, void *To, const void *From, size_t Size,
                         Origin By) {
  checkPlain(Site, From, Size, AccessKind::Read, By);
  checkPlain(Site, To, Size, AccessKind::Write, By);
}

} // namespace

// These run so often that it pays to do without a model.
RW_INTERCEPTOR(void *, memmove, void *To, const void *From, size_t Size) {
  if (const Pc Site = Claims(RW_CALLER_PC()).site())
    checkCopy(Site, To, From, Size, Origin::Interceptor);
  return RW_REAL(memmove)(To, From, Size);
}
RW_INTERCEPTOR_ALIAS(memcpy, memmove);
RW_INTERCEPTOR_ALIAS(__interceptor_memcpy, memmove);

RW_INTERCEPTOR(void *, memset, void *To, int Byte, size_t Size) {
  if (const Pc Site = Claims(RW_CALLER_PC()).site())
    checkPlain(Site, To, Size, AccessKind::Write);
  return RW_REAL(memset)(To, Byte, Size);
}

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
RW_CLAIMS(__memset_chk, fill<char>)
RW_CLAIMS(wmemset, fill<wchar_t>)
RW_CLAIMS(__wmemset_chk, fill<wchar_t>)
RW_CLAIMS(bzero, clear)
RW_CLAIMS(explicit_bzero, clear)
RW_CLAIMS(__explicit_bzero_chk, clear)

} // namespace racewindow

using namespace racewindow;

void *__racewindow_memmove(void *To, const void *From, size_t Size) {
  if (!isPassingThrough())
    checkCopy(RW_CALLER_PC(), To, From, Size, Origin::Instrumented);
  return RW_REAL(memmove)(To, From, Size);
}
RW_INTERCEPTOR_ALIAS(__racewindow_memcpy, __racewindow_memmove);

void *__racewindow_memset(void *To, int Byte, size_t Size) {
  if (!isPassingThrough())
    checkPlain(RW_CALLER_PC(), To, Size, AccessKind::Write,
               Origin::Instrumented);
  return RW_REAL(memset)(To, Byte, Size);
}
