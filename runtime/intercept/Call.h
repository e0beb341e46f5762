// Describes a library function by a model: what it reads, writes and orders on
// the program's behalf.
//
//     void measureString(Call &C, const char *Text) {
//       C.read(Text, C.run<size_t>() + 1);
//     }
//     RW_CLAIMS(strlen, measureString)
//
// A model names only the leading arguments that it needs, so one serves a
// function, its fortified form and its other kin. All arguments and the result
// must travel in integer registers. If the model does not run the real
// function, it runs afterwards.
#ifndef RACEWINDOW_INTERCEPT_CALL_H
#define RACEWINDOW_INTERCEPT_CALL_H

#include "detect/Access.h"
#include "intercept/Interceptor.h"
#include "intercept/Modules.h"

#include <array>

namespace racewindow {

/// The program's call for which a library now works on this thread, or 0.
[[gnu::visibility("hidden")]] extern RW_THREAD_LOCAL Pc OnBehalfOf;

/// The place in the program that answers for a call from \p Caller, or 0 if a
/// prebuilt library made the call for itself.
RW_INLINE Pc responsibleFor(Pc Caller) {
  return isProgramCall(Caller) ? Caller : OnBehalfOf;
}

/// libc's, which are faster than the runtime's own.
size_t stringLength(const char *Text, size_t Limit = SIZE_MAX);
size_t stringLength(const wchar_t *Text, size_t Limit = SIZE_MAX);

/// Checks accesses in the name of one call. Null pointers are skipped.
class Claims {
public:
  RW_INLINE explicit Claims(Pc Caller)
      : Site(isPassingThrough() ? 0 : responsibleFor(Caller)) {}

  RW_INLINE bool isChecked() const { return Site != 0; }
  RW_INLINE Pc site() const { return Site; }

  RW_INLINE void access(const void *At, size_t Size, AccessKind Kind) const {
    if (Site && At)
      checkAccess(Site, addressOf(At), Size, Kind);
  }
  RW_INLINE void read(const void *At, size_t Size) const {
    if (Site && At)
      checkRead(Site, At, Size);
  }
  RW_INLINE void write(const void *At, size_t Size) const {
    if (Site && At)
      checkWrite(Site, At, Size);
  }
  template <typename T> RW_INLINE void read(const T *Object) const {
    read(static_cast<const void *>(Object), SizeOf<T>);
  }
  template <typename T> RW_INLINE void write(const T *Object) const {
    write(static_cast<const void *>(Object), SizeOf<T>);
  }

  /// The string and its terminator, but at most \p Limit characters.
  template <typename Char>
  RW_INLINE void readString(const Char *Text, size_t Limit = SIZE_MAX) const {
    read(Text, stringBytes(Text, Limit));
  }
  template <typename Char>
  RW_INLINE void writeString(const Char *Text, size_t Limit = SIZE_MAX) const {
    write(Text, stringBytes(Text, Limit));
  }

private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  template <typename T> static constexpr size_t SizeOf = sizeof(T);

  template <typename Char>
  RW_INLINE size_t stringBytes(const Char *Text, size_t Limit) const {
    if (!Site || !Text)
      return 0;
    return sizeof(Char) * std::min(stringLength(Text, Limit) + 1, Limit);
  }

  Pc Site;
};

/// The contents of an integer register.
using Word = uintptr_t;

/// One call in progress.
class Call : public Claims {
public:
  using Function = Word(Word, Word, Word, Word, Word, Word);

  RW_INLINE Call(Pc From, Function *Callee, std::array<Word, 6> Values)
      : Claims(From), Caller(From), Real(Callee), Arguments(Values) {}

  RW_INLINE Pc caller() const { return Caller; }

  /// The real function's result. It runs only once.
  template <typename T = Word> RW_INLINE T run() {
    if (!HasResult)
      answer(Real(Arguments[0], Arguments[1], Arguments[2], Arguments[3],
                  Arguments[4], Arguments[5]));
    return (T)Result;
  }

  /// The same, and the program answers for what the library copies, allocates
  /// and frees meanwhile.
  template <typename T = Word> RW_INLINE T runOnBehalf() {
    const Pc Outer = std::exchange(OnBehalfOf, site());
    run();
    OnBehalfOf = Outer;
    return run<T>();
  }

  /// Sets the result, in place of the real function's.
  template <typename T> RW_INLINE void answer(T Value) {
    Result = (Word)Value;
    HasResult = true;
  }

  template <typename T> RW_INLINE T argument(size_t Index) const {
    return (T)Arguments[Index];
  }
  template <typename T> RW_INLINE void replaceArgument(size_t Index, T Value) {
    Arguments[Index] = (Word)Value;
  }

  template <typename... Parameters>
  RW_INLINE void apply(void (*Model)(Call &, Parameters...)) {
    apply(Model, std::index_sequence_for<Parameters...>());
  }

private:
  // C casts are the ones that take integers and pointers alike.
  template <typename... Parameters, size_t... Index>
  RW_INLINE void apply(void (*Model)(Call &, Parameters...),
                       std::index_sequence<Index...>) {
    Model(*this, (Parameters)Arguments[Index]...);
  }

  Pc Caller;
  Function *Real;
  std::array<Word, 6> Arguments;
  Word Result = 0;
  bool HasResult = false;
};

/// The model that applies several others in turn.
template <auto... Models> RW_INLINE void all(Call &C) {
  (C.apply(Models), ...);
}

/// Whose calls a model describes.
enum class Callers : uint8_t { Program, All };

template <auto Model, Callers Modelled> RW_INLINE Word runModel(Call C) {
  if (Modelled == Callers::All ? !isPassingThrough() : C.isChecked())
    C.apply(Model);
  return C.run();
}

} // namespace racewindow

#define RW_MODEL_SYMBOL(Define, Symbol, Name, Modelled, ...)                   \
  Define(Word, Symbol, Word A, Word B, Word C, Word D, Word E, Word F) {       \
    static constinit RealFunction<Call::Function> Real(#Name);                 \
    return runModel<__VA_ARGS__, Callers::Modelled>(                           \
        {RW_CALLER_PC(), Real.get(), {A, B, C, D, E, F}});                     \
  }

/// Intercepts Name with a model that only claims memory.
#define RW_CLAIMS(Name, ...)                                                   \
  RW_MODEL_SYMBOL(RW_DEFINE_SYMBOL, Name, Name, Program, __VA_ARGS__)

/// Intercepts Name with a model that matters for libraries' calls too.
#define RW_MODEL(Name, ...)                                                    \
  RW_MODEL_SYMBOL(RW_DEFINE_SYMBOL, Name, Name, All, __VA_ARGS__)

/// The same for a function of a library that the program need not link.
/// Exported only under its version there (see Versions.map), the symbol is
/// found by the loader but not by the linker, so it never stands in for the
/// library itself in a configure test, a static link or under --as-needed.
#define RW_VERSIONED(Name, Version, Modelled, ...)                             \
  RW_EXPORT_AS_VERSION(Name, Version);                                         \
  RW_MODEL_SYMBOL(RW_DEFINE_EXPORT, versioned_##Name, Name, Modelled,          \
                  __VA_ARGS__)

#define RW_EXPORT_AS_VERSION(Name, Version)                                    \
  asm(".symver versioned_" #Name ", " #Name "@" #Version ", remove")

#endif
