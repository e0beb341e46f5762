// The printf and scanf families.
#include "intercept/Effects.h"
#include "intercept/io/Descriptors.h"
#include "intercept/io/Formats.h"
#include "intercept/io/Streams.h"

namespace racewindow {
namespace {

/// The format is the argument at \p Index, and its list comes next.
template <size_t Index, auto Destination> void prints(Call &C) {
  const char *Format = C.argument<const char *>(Index);
  if (C.isChecked() && Format) {
    va_list List;
    va_copy(List, *C.argument<va_list *>(Index + 1));
    claimPrinted(C, Format, List);
    va_end(List);
  }
  C.apply(Destination);
}

template <size_t Index, auto Source> void scans(Call &C) {
  va_list List;
  va_copy(List, *C.argument<va_list *>(Index + 1));
  C.apply(Source);
  if (const int Assigned = C.run<int>(); C.isChecked() && Assigned >= 0)
    claimScanned(C, C.argument<const char *>(Index), List, Assigned);
  va_end(List);
}

void toOutput(Call &C) { putInto(C, stdout); }
void toStream(Call &C, FILE *Stream) { putInto(C, Stream); }
void toDescriptor(Call &C, int Number) { transmit(C, Number); }
void toLog(Call &) {}

void toBoundedBuffer(Call &C, char *Buffer, size_t Room) {
  if (const int Length = C.run<int>(); Length >= 0)
    C.write(Buffer, std::min(size_t{1} + Length, Room));
}

void toBuffer(Call &C, char *Buffer) { toBoundedBuffer(C, Buffer, SIZE_MAX); }

void toNewBuffer(Call &C, char **Buffer) {
  if (C.runOnBehalf<int>() >= 0)
    C.write(Buffer);
}

void fromInput(Call &C) { takeFrom(C, stdin); }
void fromStream(Call &C, FILE *Stream) { takeFrom(C, Stream); }

/// The arguments of a variadic function's twin that takes a list.
template <size_t Index>
RW_INLINE std::array<Word, 6> withList(Word First, va_list List) {
  std::array<Word, 6> Arguments{First};
  for (size_t I = 1; I <= Index; ++I)
    Arguments[I] = va_arg(List, Word);
  Arguments[Index + 1] = addressOf(List);
  return Arguments;
}

} // namespace

/// Intercepts a variadic function whose format is at Index, and its twin.
#define RW_FORMATTED(Name, Twin, Model, Index, Other)                          \
  RW_MODEL(Twin, Model<Index, Other>)                                          \
  RW_DEFINE_SYMBOL(Word, Name, Word First, ...) {                              \
    static constinit RealFunction<Call::Function> Real(#Twin);                 \
    va_list List;                                                              \
    va_start(List, First);                                                     \
    const Word Result = runModel<Model<Index, Other>, Callers::All>(           \
        {RW_CALLER_PC(), Real.get(), withList<Index>(First, List)});           \
    va_end(List);                                                              \
    return Result;                                                             \
  }

RW_FORMATTED(printf, vprintf, prints, 0, toOutput)
RW_FORMATTED(fprintf, vfprintf, prints, 1, toStream)
RW_FORMATTED(dprintf, vdprintf, prints, 1, toDescriptor)
RW_FORMATTED(sprintf, vsprintf, prints, 1, toBuffer)
RW_FORMATTED(snprintf, vsnprintf, prints, 2, toBoundedBuffer)
RW_FORMATTED(asprintf, vasprintf, prints, 1, toNewBuffer)
RW_FORMATTED(syslog, vsyslog, prints, 1, toLog)
RW_FORMATTED(__printf_chk, __vprintf_chk, prints, 1, toOutput)
RW_FORMATTED(__fprintf_chk, __vfprintf_chk, prints, 2, toStream)
RW_FORMATTED(__dprintf_chk, __vdprintf_chk, prints, 2, toDescriptor)
RW_FORMATTED(__sprintf_chk, __vsprintf_chk, prints, 3, toBuffer)
RW_FORMATTED(__snprintf_chk, __vsnprintf_chk, prints, 4, toBoundedBuffer)
RW_FORMATTED(__asprintf_chk, __vasprintf_chk, prints, 2, toNewBuffer)
RW_FORMATTED(__syslog_chk, __vsyslog_chk, prints, 2, toLog)

RW_FORMATTED(scanf, vscanf, scans, 0, fromInput)
RW_FORMATTED(fscanf, vfscanf, scans, 1, fromStream)
RW_FORMATTED(sscanf, vsscanf, scans, 1, readsString<0>)
RW_FORMATTED(__isoc99_scanf, __isoc99_vscanf, scans, 0, fromInput)
RW_FORMATTED(__isoc99_fscanf, __isoc99_vfscanf, scans, 1, fromStream)
RW_FORMATTED(__isoc99_sscanf, __isoc99_vsscanf, scans, 1, readsString<0>)
#if __GLIBC_PREREQ(2, 38)
RW_FORMATTED(__isoc23_scanf, __isoc23_vscanf, scans, 0, fromInput)
RW_FORMATTED(__isoc23_fscanf, __isoc23_vfscanf, scans, 1, fromStream)
RW_FORMATTED(__isoc23_sscanf, __isoc23_vsscanf, scans, 1, readsString<0>)
#endif

} // namespace racewindow
