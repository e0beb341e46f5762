#include "trace/PlainLines.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <bit>

using namespace llvm;

namespace racewindow::tool {
namespace {

/// More than is ever read from the start of one line.
constexpr ptrdiff_t Lookahead = 128;

constexpr uint64_t inEveryByte(uint8_t Byte) {
  return Byte * (UINT64_MAX / 255);
}

/// Reads up to eight digits at once, without a branch on how many there are.
/// Returns that count.
RW_INLINE unsigned readDigits(const char *At, uint64_t &Value) {
  uint64_t Word = support::endian::read64le(At) ^ inEveryByte('0');
  const uint64_t NotDigits =
      ((Word + inEveryByte(0x80 - 10)) | Word) & inEveryByte(0x80);
  const unsigned Count = std::countr_zero(NotDigits) / 8;
  // Two shifts, since one of 64 bits is undefined.
  Word = (Word << (32 - (4 * Count))) << (32 - (4 * Count));
  Word = ((Word * 10) + (Word >> 8)) & 0x00ff00ff00ff00ff;
  Word = ((Word * 100) + (Word >> 16)) & 0x0000ffff0000ffff;
  Value = ((Word * 10000) + (Word >> 32)) & 0xffffffff;
  return Count;
}

/// Stops short of overflow, so that a longer number fails at its next digit.
RW_INLINE bool readNumber(const char *&At, uint64_t &Value) {
  const unsigned Count = readDigits(At, Value);
  const char *Start = std::exchange(At, At + Count);
  if (Count == 8) {
    for (; isDigit(*At) && At - Start < 19; ++At)
      Value = (Value * 10) + (*At - '0');
  } else if (*At == 'x' && Count == 1 && Value == 0) {
    for (Start = ++At; isHexDigit(*At) && At - Start < 16; ++At)
      Value = (Value * 16) + hexDigitValue(*At);
  }
  return At != Start;
}

RW_INLINE bool readIsWrite(const char *&At, uint64_t &Value) {
  const int Letter = *At++ | ('a' - 'A');
  Value = Letter == 'w';
  // No branch may depend on which of the two it is.
  return Value + (Letter == 'r') != 0;
}

/// Returns the start of the next line, or null if this one is not plain.
RW_INLINE const char *readLine(const char *At, size_t OpPosition,
                               char Separator,
                               uint64_t (&Values)[ColumnCount]) {
  for (size_t Index = 0; Index < ColumnCount; ++Index) {
    if (Index > 0) {
      if (*At++ != Separator)
        return nullptr;
      if (*At == ' ') [[unlikely]]
        ++At;
    }
    if (!(Index == OpPosition ? readIsWrite(At, Values[Index])
                              : readNumber(At, Values[Index])))
      return nullptr;
  }
  if (*At == '\r') [[unlikely]]
    ++At;
  return *At == '\n' ? At + 1 : nullptr;
}

} // namespace

void readPlainLines(StringRef &Text, const Layout &Columns, char Separator,
                    Record *&Out) {
  const auto [Thread, Block, Time, Op] = Columns.Positions;
  const char *At = Text.begin(), *End = Text.end();
  Record *Next = Out;
  while (End - At >= Lookahead) {
    uint64_t Values[ColumnCount];
    const char *Following = readLine(At, Op, Separator, Values);
    if (!Following || Values[Thread] > MaxThread)
      break;
    *Next++ = {Values[Block], Values[Time], Values[Thread], Values[Op]};
    At = Following;
  }
  Text = StringRef(At, End - At);
  Out = Next;
}

} // namespace racewindow::tool
