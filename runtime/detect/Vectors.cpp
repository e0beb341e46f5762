#include "detect/Vectors.h"

#include "support/Base.h"

#include <cpuid.h>

namespace racewindow {

void callWithVectorsSaved(void (*Function)(void *), void *Argument) {
  // x87, SSE, AVX and AVX-512; tiles are never live across instrumented code.
  constexpr uint32_t Components = 0xe7;
  constexpr size_t HeaderWord = 512 / 8;
  alignas(64) uint64_t Area[2688 / 8];
  static int HasXsave = -1;
  if (loadShared(HasXsave) < 0) {
    unsigned Eax = 0, Ebx = 0, Ecx = 0, Edx = 0;
    __get_cpuid(1, &Eax, &Ebx, &Ecx, &Edx);
    storeShared(HasXsave, (Ecx & bit_OSXSAVE) != 0);
  }
  if (!HasXsave) {
    asm volatile("fxsave64 %0" : "=m"(Area));
    Function(Argument);
    asm volatile("fxrstor64 %0" : : "m"(Area));
    return;
  }
  for (size_t I = 0; I < 8; ++I)
    Area[HeaderWord + I] = 0;
  asm volatile("xsave64 %0" : "+m"(Area) : "a"(Components), "d"(0));
  Function(Argument);
  asm volatile("xrstor64 %0" : : "m"(Area), "a"(Components), "d"(0));
}

} // namespace racewindow
