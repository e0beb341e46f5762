// How the runtime stands in for a library function.
//
//     RW_INTERCEPTOR(int, sem_post, sem_t *Semaphore) {
//       if (!isPassingThrough()) {
//         const RuntimeScope Scope;
//         release(Scope.thread(), addressOf(Semaphore));
//       }
//       return RW_REAL(sem_post)(Semaphore);
//     }
//
// The first RuntimeScope starts the runtime, so an interceptor may be called at
// any time. One that reads options outside a scope may see their defaults.
#ifndef RACEWINDOW_INTERCEPT_INTERCEPTOR_H
#define RACEWINDOW_INTERCEPT_INTERCEPTOR_H

#include "detect/Scope.h"
#include "intercept/SymbolLookup.h"

namespace racewindow {

/// The function that an interceptor hides, looked up on first use.
template <typename Function> class RealFunction {
public:
  constexpr explicit RealFunction(const char *Symbol) : Name(Symbol) {}

  /// Stops the program if no loaded library has the function.
  RW_INLINE Function *get() {
    if (Function *Known = loadShared(Found)) [[likely]]
      return Known;
    return remember(requireNextSymbol(Name));
  }

  /// Null if no loaded library has the function.
  Function *find() {
    Function *Known = loadShared(Found);
    return Known ? Known : remember(findNextSymbol(Name));
  }

private:
  RW_INLINE Function *remember(Address At) {
    storeShared(Found, pointerTo<Function>(At));
    return pointerTo<Function>(At);
  }

  Function *Found = nullptr;
  const char *Name;
};

} // namespace racewindow

/// Makes RW_REAL(Name) usable in a file that does not intercept Name.
#define RW_DECLARE_REAL(Result, Name, ...)                                     \
  inline constinit ::racewindow::RealFunction<Result(__VA_ARGS__)>             \
      Real_##Name(#Name)

/// Exports the interceptor of Name, defined in this file, as Alias too.
#define RW_INTERCEPTOR_ALIAS(Alias, Name)                                      \
  asm(".globl " #Alias "\n.set " #Alias ", " #Name)

/// Starts the definition of the exported symbol Name, in any named namespace.
/// Its C++ name is another, so the system's declaration of Name does not clash.
#define RW_DEFINE_EXPORT(Result, Name, ...)                                    \
  RW_EXPORT Result intercept_##Name(__VA_ARGS__) asm(#Name);                   \
  Result intercept_##Name(__VA_ARGS__)

/// The same, and under the name by which a program's own Name reaches a
/// sanitizer's.
#define RW_DEFINE_SYMBOL(Result, Name, ...)                                    \
  RW_INTERCEPTOR_ALIAS(__interceptor_##Name, Name);                            \
  RW_DEFINE_EXPORT(Result, Name, __VA_ARGS__)

#define RW_INTERCEPTOR(Result, Name, ...)                                      \
  RW_DECLARE_REAL(Result, Name, __VA_ARGS__);                                  \
  RW_DEFINE_SYMBOL(Result, Name, __VA_ARGS__)

#define RW_REAL(Name) (Real_##Name.get())

#endif
