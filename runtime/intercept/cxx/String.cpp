// The members of std::string that live in libstdc++. They run on the program's
// behalf, so what they copy, allocate and free is checked at its line.
#include "intercept/cxx/String.h"

#include "detect/CallAccess.h"
#include "intercept/Effects.h"

namespace racewindow {
namespace {

void delegate(Call &C) { C.runOnBehalf(); }

void readLength(Call &C, const String *Text) { C.read(&Text->Length); }
void readData(Call &C, const String *Text) { C.read(&Text->Data); }

void inspect(Call &C, const String *Text) {
  C.read(Text);
  delegate(C);
}

void change(Call &C) { changesString<0, delegate>(C); }

/// The commonest change. With room for it, its bytes are known beforehand.
RW_INLINE void appendBytes(Call &C, String *Text, const char *More,
                           size_t Size) {
  if (Size > Text->capacity() - Text->Length) [[unlikely]]
    return change(C);
  checkPlain(C.site(), &Text->Length, sizeof Text->Length, AccessKind::Write);
  checkPlain(C.site(), More, Size, AccessKind::Read);
  checkPlain(C.site(), Text->Data + Text->Length, Size + 1, AccessKind::Write);
}

void construct(Call &C, String *Text) {
  C.write(Text);
  delegate(C);
}

/// Returns a new string, through a pointer that comes before the arguments.
void derive(Call &C, String *New, const String *From) {
  C.read(From);
  construct(C, New);
}

void hashBytes(Call &C, const void *Bytes, size_t Size) { C.read(Bytes, Size); }

} // namespace

#define RW_STRING(Start, Member, Version, ...)                                 \
  RW_VERSIONED(                                                                \
      Start##St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE##Member,       \
      Version, Program, __VA_ARGS__)
#define RW_MEMBER(Member, ...)                                                 \
  RW_STRING(_ZN, Member, GLIBCXX_3.4.21, __VA_ARGS__)
#define RW_CONST_MEMBER(Member, ...)                                           \
  RW_STRING(_ZNK, Member, GLIBCXX_3.4.21, __VA_ARGS__)
#include "intercept/cxx/StringMembers.def"

#define RW_PLUS(Operands, ...)                                                        \
  RW_VERSIONED(                                                                       \
      _ZStplIcSt11char_traitsIcESaIcEENSt7__cxx1112basic_stringIT_T0_T1_EE##Operands, \
      GLIBCXX_3.4.21, Program, __VA_ARGS__)
RW_PLUS(RKS8_SA_, all<reads<2, String>, derive>)
RW_PLUS(PKS5_RKS8_, all<reads<2, String>, construct>)
RW_PLUS(S5_RKS8_, all<reads<2, String>, construct>)

RW_VERSIONED(_ZSt11_Hash_bytesPKvmm, CXXABI_1.3.5, Program, hashBytes)

} // namespace racewindow
