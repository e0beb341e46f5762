// The functions that measure, compare, search and copy strings. Each claims the
// bytes that it has to touch, not those that a vectorized libc happens to load.
#include "detect/CallAccess.h"
#include "intercept/Call.h"

#include <bit>
#include <cctype>
#include <emmintrin.h>

namespace racewindow {
namespace {

/// Stands for a function that takes no limit in terms of its twin that does.
template <auto Bounded, typename Char>
void unbounded(Call &C, Char *First, const Char *Second) {
  Bounded(C, First, Second, SIZE_MAX);
}

template <typename Char> void measure(Call &C, const Char *Text) {
  C.read(Text, (C.run<size_t>() + 1) * sizeof(Char));
}

template <typename Char>
void measureBounded(Call &C, const Char *Text, size_t Limit) {
  C.read(Text, std::min(C.run<size_t>() + 1, Limit) * sizeof(Char));
}

// Unlike memchr, memcmp may read on after it knows the answer.
template <typename Char>
void compareMemory(Call &C, const Char *Left, const Char *Right, size_t Count) {
  C.read(Left, Count * sizeof(Char));
  C.read(Right, Count * sizeof(Char));
}

/// How many leading bytes are sure to be equal and not to end the strings. It
/// may look past the end, but never into another page.
size_t skipEqual(const char *Left, const char *Right, size_t Limit) {
  constexpr size_t Step = sizeof(__m128i);
  const auto Fits = [](const char *At) {
    return addressOf(At) % abi::PageSize <= abi::PageSize - Step;
  };
  const auto Load = [](const char *At) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i *>(At));
  };
  size_t Same = 0;
  for (; Same < Limit && Fits(Left + Same) && Fits(Right + Same);
       Same += Step) {
    const __m128i Letters = Load(Left + Same);
    const __m128i Kept =
        _mm_and_si128(Letters, _mm_cmpeq_epi8(Letters, Load(Right + Same)));
    if (const unsigned Stops =
            _mm_movemask_epi8(_mm_cmpeq_epi8(Kept, _mm_setzero_si128())))
      return Same + std::countr_zero(Stops);
  }
  return Same;
}

template <typename Char, bool FoldsCase = false>
void compare(Call &C, const Char *Left, const Char *Right, size_t Limit) {
  const auto Key = [](Char Letter) {
    return FoldsCase ? tolower(static_cast<unsigned char>(Letter)) : Letter;
  };
  size_t Same = 0;
  if constexpr (sizeof(Char) == 1)
    Same = skipEqual(Left, Right, Limit);
  while (Same < Limit && Left[Same] && Key(Left[Same]) == Key(Right[Same]))
    ++Same;
  compareMemory(C, Left, Right, std::min(Same + 1, Limit));
}

void readBoth(Call &C, const char *Left, const char *Right) {
  C.readString(Left);
  C.readString(Right);
}

template <typename Char>
void findInMemory(Call &C, const Char *Start, int, size_t Count) {
  const Char *Found = C.run<Char *>();
  C.read(Start, (Found ? Found - Start + 1 : Count) * sizeof(Char));
}

void findLastInMemory(Call &C, const char *Start, int, size_t Size) {
  const char *Found = C.run<char *>();
  const char *First = Found ? Found : Start;
  C.read(First, Start + Size - First);
}

void findBytes(Call &C, const char *Start, size_t Size, const char *Needle,
               size_t NeedleSize) {
  const char *Found = C.run<char *>();
  C.read(Start, Found ? Found - Start + NeedleSize : Size);
  C.read(Needle, NeedleSize);
}

template <typename Char> void findLetter(Call &C, const Char *Text) {
  if (const Char *Found = C.run<Char *>())
    C.read(Text, (Found - Text + 1) * sizeof(Char));
  else
    C.readString(Text);
}

template <typename Char> void readWhole(Call &C, const Char *Text) {
  C.readString(Text);
}

void findAnyOf(Call &C, const char *Text, const char *Letters) {
  findLetter(C, Text);
  C.readString(Letters);
}

void measureSpan(Call &C, const char *Text, const char *Letters) {
  measure(C, Text);
  C.readString(Letters);
}

void findString(Call &C, const char *Text, const char *Needle) {
  const char *Found = C.run<char *>();
  C.readString(Text, Found ? Found - Text + stringLength(Needle) : SIZE_MAX);
  C.readString(Needle);
}

template <typename Char> void copy(Call &C, Char *To, const Char *From) {
  const size_t Size = (stringLength(From) + 1) * sizeof(Char);
  C.read(From, Size);
  C.write(To, Size);
}

template <typename Char>
void copyAndPad(Call &C, Char *To, const Char *From, size_t Count) {
  C.readString(From, Count);
  C.write(To, Count * sizeof(Char));
}

template <typename Char>
void append(Call &C, Char *To, const Char *From, size_t Limit) {
  const size_t Length = stringLength(To);
  C.read(To, Length * sizeof(Char));
  C.readString(From, Limit);
  C.write(To + Length, (stringLength(From, Limit) + 1) * sizeof(Char));
}

template <typename Char>
void duplicateBounded(Call &C, const Char *Text, size_t Limit) {
  C.readString(Text, Limit);
  C.runOnBehalf();
}

template <typename Char> void duplicate(Call &C, const Char *Text) {
  duplicateBounded(C, Text, SIZE_MAX);
}

void transform(Call &C, char *To, const char *From, size_t Size) {
  C.readString(From);
  C.write(To, std::min(C.run<size_t>() + 1, Size));
}

/// A token was cut from the text at \p Start, and the next search starts at
/// \p Rest. The delimiter between them, if any, became a terminator.
void claimToken(Call &C, const char *Start, const char *Rest) {
  const char *Token = C.run<char *>();
  if (!Token)
    return;
  const char *End = Token + stringLength(Token);
  C.read(Start, End + 1 - Start);
  if (Rest == End + 1)
    C.write(End);
}

void tokenize(Call &C, const char *Text, const char *Letters, char **Rest) {
  const char *Start = Text ? Text : *Rest;
  C.readString(Letters);
  C.write(Rest);
  C.run();
  claimToken(C, Start, *Rest);
}

void separate(Call &C, char **Rest, const char *Letters) {
  tokenize(C, nullptr, Letters, Rest);
}

/// Stands for the position that strtok keeps inside libc.
char StrtokPosition;

void tokenizeShared(Call &C, const char *Text, const char *Letters) {
  C.readString(Letters);
  C.write(&StrtokPosition);
  claimToken(C, Text ? Text : C.run<char *>(), nullptr);
}

} // namespace

// These run so often that it pays to do without a model.
RW_INTERCEPTOR(size_t, strlen, const char *Text) {
  const size_t Length = RW_REAL(strlen)(Text);
  if (const Pc Site = Claims(RW_CALLER_PC()).site())
    checkPlain(Site, Text, Length + 1, AccessKind::Read);
  return Length;
}

RW_INTERCEPTOR(int, memcmp, const void *Left, const void *Right, size_t Size) {
  if (const Pc Site = Claims(RW_CALLER_PC()).site()) {
    checkPlain(Site, Left, Size, AccessKind::Read);
    checkPlain(Site, Right, Size, AccessKind::Read);
  }
  return RW_REAL(memcmp)(Left, Right, Size);
}
RW_INTERCEPTOR_ALIAS(bcmp, memcmp);
RW_INTERCEPTOR_ALIAS(__interceptor_bcmp, memcmp);

RW_CLAIMS(wcslen, measure<wchar_t>)
RW_CLAIMS(strnlen, measureBounded<char>)
RW_CLAIMS(wcsnlen, measureBounded<wchar_t>)
RW_CLAIMS(strspn, measureSpan)
RW_CLAIMS(strcspn, measureSpan)

RW_CLAIMS(__memcmpeq, compareMemory<char>)
RW_CLAIMS(wmemcmp, compareMemory<wchar_t>)
RW_CLAIMS(strcmp, unbounded<compare<char>, char>)
RW_CLAIMS(wcscmp, unbounded<compare<wchar_t>, wchar_t>)
RW_CLAIMS(strcasecmp, unbounded<compare<char, true>, char>)
RW_CLAIMS(strncmp, compare<char>)
RW_CLAIMS(wcsncmp, compare<wchar_t>)
RW_CLAIMS(strncasecmp, compare<char, true>)
RW_CLAIMS(strcoll, readBoth)

RW_CLAIMS(memchr, findInMemory<char>)
RW_CLAIMS(wmemchr, findInMemory<wchar_t>)
RW_CLAIMS(memrchr, findLastInMemory)
RW_CLAIMS(memmem, findBytes)
RW_CLAIMS(rawmemchr, findLetter<char>)
RW_CLAIMS(strchr, findLetter<char>)
RW_CLAIMS(strchrnul, findLetter<char>)
RW_CLAIMS(wcschr, findLetter<wchar_t>)
RW_CLAIMS(strrchr, readWhole<char>)
RW_CLAIMS(wcsrchr, readWhole<wchar_t>)
RW_CLAIMS(strpbrk, findAnyOf)
RW_CLAIMS(strstr, findString)
RW_CLAIMS(strcasestr, findString)

RW_CLAIMS(strcpy, copy<char>)
RW_CLAIMS(stpcpy, copy<char>)
RW_CLAIMS(__strcpy_chk, copy<char>)
RW_CLAIMS(__stpcpy_chk, copy<char>)
RW_CLAIMS(wcscpy, copy<wchar_t>)
RW_CLAIMS(__wcscpy_chk, copy<wchar_t>)
RW_CLAIMS(strncpy, copyAndPad<char>)
RW_CLAIMS(stpncpy, copyAndPad<char>)
RW_CLAIMS(__strncpy_chk, copyAndPad<char>)
RW_CLAIMS(__stpncpy_chk, copyAndPad<char>)
RW_CLAIMS(wcsncpy, copyAndPad<wchar_t>)
RW_CLAIMS(__wcsncpy_chk, copyAndPad<wchar_t>)
RW_CLAIMS(strcat, unbounded<append<char>, char>)
RW_CLAIMS(__strcat_chk, unbounded<append<char>, char>)
RW_CLAIMS(wcscat, unbounded<append<wchar_t>, wchar_t>)
RW_CLAIMS(__wcscat_chk, unbounded<append<wchar_t>, wchar_t>)
RW_CLAIMS(strncat, append<char>)
RW_CLAIMS(__strncat_chk, append<char>)
RW_CLAIMS(wcsncat, append<wchar_t>)
RW_CLAIMS(__wcsncat_chk, append<wchar_t>)
RW_CLAIMS(strdup, duplicate<char>)
RW_CLAIMS(__strdup, duplicate<char>)
RW_CLAIMS(wcsdup, duplicate<wchar_t>)
RW_CLAIMS(strndup, duplicateBounded<char>)
RW_CLAIMS(strxfrm, transform)

RW_CLAIMS(strtok, tokenizeShared)
RW_CLAIMS(strtok_r, tokenize)
RW_CLAIMS(strsep, separate)

} // namespace racewindow
