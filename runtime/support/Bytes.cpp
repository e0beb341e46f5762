// The linker sends the runtime's own calls to these functions here (--wrap),
// including those that the compiler invents. libc's versions would come back
// through the interceptors, and they use the vector registers.
#include "support/Base.h"

extern "C" {

void *__wrap_memcpy(void *To, const void *From, size_t Size) {
  void *Cursor = To;
  asm volatile("rep movsb" : "+D"(Cursor), "+S"(From), "+c"(Size) : : "memory");
  return To;
}

void *__wrap_memmove(void *To, const void *From, size_t Size) {
  if (racewindow::addressOf(To) - racewindow::addressOf(From) >= Size)
    return __wrap_memcpy(To, From, Size);
  while (Size--)
    static_cast<volatile char *>(To)[Size] =
        static_cast<const char *>(From)[Size];
  return To;
}

void *__wrap_memset(void *To, int Byte, size_t Size) {
  void *Cursor = To;
  asm volatile("rep stosb" : "+D"(Cursor), "+c"(Size) : "a"(Byte) : "memory");
  return To;
}

int __wrap_memcmp(const void *Left, const void *Right, size_t Size) {
  const auto *A = static_cast<const volatile unsigned char *>(Left);
  const auto *B = static_cast<const volatile unsigned char *>(Right);
  for (size_t I = 0; I < Size; ++I)
    if (const int Difference = A[I] - B[I])
      return Difference;
  return 0;
}

[[gnu::alias("__wrap_memcmp")]] int __wrap_bcmp(const void *, const void *,
                                                size_t);

const void *__wrap_memchr(const void *Memory, int Byte, size_t Size) {
  const auto *Bytes = static_cast<const unsigned char *>(Memory);
  for (const volatile unsigned char *At = Bytes; Size--; ++At, ++Bytes)
    if (*At == static_cast<unsigned char>(Byte))
      return Bytes;
  return nullptr;
}

size_t __wrap_strlen(const volatile char *Text) {
  size_t Length = 0;
  while (Text[Length])
    ++Length;
  return Length;
}
}
