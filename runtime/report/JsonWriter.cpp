#include "report/JsonWriter.h"

#include <bit>

namespace racewindow {
namespace {

/// The length of the multi-byte UTF-8 character that \p Rest starts with, or 0.
size_t encodedLength(std::string_view Rest) {
  const auto First = static_cast<uint8_t>(Rest[0]);
  const size_t Length = std::countl_one(First);
  if (Length < 2 || Length > 4 || Length > Rest.size())
    return 0;
  uint32_t Code = First & (0x7fU >> Length);
  for (size_t I = 1; I < Length; ++I) {
    if ((Rest[I] & 0xc0) != 0x80)
      return 0;
    Code = (Code << 6) | (Rest[I] & 0x3f);
  }
  constexpr uint32_t Least[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool IsSurrogate = Code >= 0xd800 && Code <= 0xdfff;
  return Code >= Least[Length] && Code <= 0x10ffff && !IsSurrogate ? Length : 0;
}

} // namespace

void JsonWriter::value(std::string_view String) {
  constexpr std::string_view Digits = "0123456789abcdef";
  separate() << '"';
  while (!String.empty()) {
    const auto Byte = static_cast<uint8_t>(String[0]);
    const size_t Length = Byte < 0x80 ? 1 : encodedLength(String);
    if (Length == 0)
      Out << "\\ufffd";
    else if (Byte < ' ')
      Out << "\\u00" << Digits[Byte >> 4] << Digits[Byte & 15];
    else if (Byte == '"' || Byte == '\\')
      Out << '\\' << String[0];
    else
      Out << takeFront(String, Length);
    String.remove_prefix(std::max<size_t>(Length, 1));
  }
  Out << '"';
}

} // namespace racewindow
