// The iostream operations that live in libstdc++.
#include "intercept/Effects.h"
#include "intercept/cxx/String.h"

#include <string_view>

namespace racewindow {
namespace {

struct StreamBuffer {
  const char *const *const *Table;
  char *GetBegin, *GetCursor, *GetEnd;
  char *PutBegin, *PutCursor;
};

/// The field at \p Offset in the stream's virtual base, a basic_ios.
template <typename T> T baseField(const void *Stream, size_t Offset) {
  constexpr ptrdiff_t VirtualBaseSlot = -3;
  const auto *Table = *static_cast<const ptrdiff_t *const *>(Stream);
  return *pointerTo<T>(addressOf(Stream) + Table[VirtualBaseSlot] + Offset);
}

bool hasFailed(const void *Stream) {
  constexpr size_t StateOffset = 32;
  constexpr int BadOrFailed = 1 | 4;
  return baseField<int>(Stream, StateOffset) & BadOrFailed;
}

/// Null unless the stream has one of the library's string or file buffers. The
/// standard streams and the program's own kinds may be safe to share.
const StreamBuffer *plainBuffer(const void *Stream) {
  constexpr size_t BufferOffset = 232;
  const auto *Buffer = baseField<const StreamBuffer *>(Stream, BufferOffset);
  const char *const *TypeInfo = Buffer ? Buffer->Table[-1] : nullptr;
  if (!TypeInfo)
    return nullptr;
  for (const std::string_view Kind :
       {"NSt7__cxx1115basic_stringbuf", "St13basic_filebuf",
        "N9__gnu_cxx13stdio_filebuf"})
    if (std::equal(Kind.begin(), Kind.end(), TypeInfo[1],
                   [](char A, char B) { return A == B; }))
      return Buffer;
  return nullptr;
}

void output(const Claims &By, const void *Stream) {
  if (const StreamBuffer *Buffer = plainBuffer(Stream))
    By.write(&Buffer->PutCursor);
}

void outputs(Call &C, const void *Stream) { output(C, Stream); }

void outputsBytes(Call &C, const void *Stream, const char *Bytes,
                  ptrdiff_t Size) {
  C.read(Bytes, std::max<ptrdiff_t>(Size, 0));
  outputs(C, Stream);
}

void outputsString(Call &C, const void *Stream, const String *Text) {
  C.read(Text);
  outputsBytes(C, Stream, Text->Data, Text->Length);
}

void inputs(Call &C, const void *Stream) {
  if (const StreamBuffer *Buffer = plainBuffer(Stream))
    C.write(&Buffer->GetCursor);
  C.run();
}

void inputsBytes(Call &C, const size_t *Stream, char *Bytes) {
  constexpr size_t CountSlot = 1;
  inputs(C, Stream);
  C.write(Bytes, Stream[CountSlot]);
}

template <typename T> void inputsValue(Call &C, const void *Stream, T *Value) {
  inputs(C, Stream);
  if (!hasFailed(Stream))
    C.write(Value);
}

void inputsLine(Call &C, const void *Stream, char *Line, ptrdiff_t Room) {
  inputs(C, Stream);
  if (Room > 0)
    C.writeString(Line, Room);
}

void copyContents(Call &C, String *, const StreamBuffer *Buffer) {
  C.read(&Buffer->PutCursor);
}

/// The buffer follows the stream's \p Slots words.
template <size_t Slots>
void copyStreamContents(Call &C, String *Copy, const Word *Stream) {
  copyContents(C, Copy, reinterpret_cast<const StreamBuffer *>(Stream + Slots));
}

} // namespace

#define RW_STREAM(Name, Version, ...)                                          \
  RW_VERSIONED(Name, Version, Program, __VA_ARGS__)

RW_STREAM(
    _ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l,
    GLIBCXX_3.4.9, outputsBytes)
RW_STREAM(_ZNSo5writeEPKcl, GLIBCXX_3.4, outputsBytes)
RW_STREAM(_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc, GLIBCXX_3.4,
          all<readsString<1>, outputs>)
RW_STREAM(
    _ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_RKNSt7__cxx1112basic_stringIS4_S5_T1_EE,
    GLIBCXX_3.4.21, outputsString)
RW_STREAM(_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c, GLIBCXX_3.4,
          outputs)
RW_STREAM(_ZNSo3putEc, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSolsEb, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSolsEs, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSolsEt, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSolsEi, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSolsEj, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSolsEl, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSolsEm, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSolsEx, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSolsEy, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSolsEPKv, GLIBCXX_3.4, outputs)
RW_STREAM(_ZNSo9_M_insertIPKvEERSoT_, GLIBCXX_3.4.9, outputs)
RW_STREAM(_ZNSo9_M_insertIbEERSoT_, GLIBCXX_3.4.9, outputs)
RW_STREAM(_ZNSo9_M_insertIlEERSoT_, GLIBCXX_3.4.9, outputs)
RW_STREAM(_ZNSo9_M_insertImEERSoT_, GLIBCXX_3.4.9, outputs)
RW_STREAM(_ZNSo9_M_insertIxEERSoT_, GLIBCXX_3.4.9, outputs)
RW_STREAM(_ZNSo9_M_insertIyEERSoT_, GLIBCXX_3.4.9, outputs)

// A real travels in a vector register, which a model does not preserve.
#define RW_OUTPUTS_REAL(Real, Name, Version)                                   \
  RW_DECLARE_REAL(void *, Name, void *, Real);                                 \
  RW_EXPORT_AS_VERSION(Name, Version);                                         \
  RW_DEFINE_EXPORT(void *, versioned_##Name, void *Stream, Real Value) {       \
    output(Claims(RW_CALLER_PC()), Stream);                                    \
    return RW_REAL(Name)(Stream, Value);                                       \
  }
RW_OUTPUTS_REAL(float, _ZNSolsEf, GLIBCXX_3.4)
RW_OUTPUTS_REAL(double, _ZNSolsEd, GLIBCXX_3.4)
RW_OUTPUTS_REAL(double, _ZNSo9_M_insertIdEERSoT_, GLIBCXX_3.4.9)

// Optimized code skips the operator and calls _M_extract.
#define RW_INPUTS(Code, Type)                                                  \
  RW_STREAM(_ZNSirsER##Code, GLIBCXX_3.4, inputsValue<Type>)                   \
  RW_STREAM(_ZNSi10_M_extractI##Code##EERSiRT_, GLIBCXX_3.4.9,                 \
            inputsValue<Type>)
RW_INPUTS(b, bool)
RW_INPUTS(t, unsigned short)
RW_INPUTS(j, unsigned)
RW_INPUTS(l, long)
RW_INPUTS(m, unsigned long)
RW_INPUTS(x, long long)
RW_INPUTS(y, unsigned long long)
RW_INPUTS(f, float)
RW_INPUTS(d, double)
RW_STREAM(_ZNSirsERs, GLIBCXX_3.4, inputsValue<short>)
RW_STREAM(_ZNSirsERi, GLIBCXX_3.4, inputsValue<int>)
RW_STREAM(_ZStrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_RS3_,
          GLIBCXX_3.4, inputsValue<char>)
RW_STREAM(_ZNSi3getERc, GLIBCXX_3.4, inputsValue<char>)
RW_STREAM(_ZNSi3getEv, GLIBCXX_3.4, inputs)
RW_STREAM(_ZNSi7getlineEPcl, GLIBCXX_3.4, inputsLine)
RW_STREAM(_ZNSi7getlineEPclc, GLIBCXX_3.4, inputsLine)
RW_STREAM(_ZNSi4readEPcl, GLIBCXX_3.4, inputsBytes)
RW_STREAM(_ZNSi8readsomeEPcl, GLIBCXX_3.4, inputsBytes)
RW_STREAM(
    _ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE,
    GLIBCXX_3.4.21, changesString<1, inputs>)
RW_STREAM(
    _ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EES4_,
    GLIBCXX_3.4.21, changesString<1, inputs>)
RW_STREAM(
    _ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE,
    GLIBCXX_3.4.21, changesString<1, inputs>)

RW_STREAM(_ZNKSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEE3strEv,
          GLIBCXX_3.4.21, copyContents)
RW_STREAM(_ZNKSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEE3strEv,
          GLIBCXX_3.4.21, copyStreamContents<1>)
RW_STREAM(_ZNKSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE3strEv,
          GLIBCXX_3.4.21, copyStreamContents<3>)

} // namespace racewindow
