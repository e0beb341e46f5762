#ifndef RACEWINDOW_REPORT_JSONWRITER_H
#define RACEWINDOW_REPORT_JSONWRITER_H

#include "support/Text.h"

namespace racewindow {

/// Writes JSON on one line, and places the commas.
class JsonWriter {
public:
  explicit JsonWriter(Text &Out) : Out(Out) {}

  /// Bytes that are not UTF-8 become U+FFFD.
  void value(std::string_view String);
  void value(std::integral auto Number) { separate() << Number; }

  /// A string, since readers that hold numbers as doubles would round it.
  void value(Hex Number) { separate() << '"' << Number << '"'; }

  template <typename Callable> void object(Callable WriteFields) {
    enclose('{', WriteFields, '}');
  }
  template <typename Callable> void array(Callable WriteValues) {
    enclose('[', WriteValues, ']');
  }

  /// The field's value comes next.
  JsonWriter &key(std::string_view Name) {
    separate() << '"' << Name << "\":";
    NeedsComma = false;
    return *this;
  }

  /// Writes the field only if it is true.
  void flag(std::string_view Name, bool IsSet) {
    if (IsSet)
      key(Name).separate() << "true";
  }

private:
  Text &separate() {
    return Out << (std::exchange(NeedsComma, true) ? "," : "");
  }

  template <typename Callable>
  void enclose(char Open, Callable WriteContents, char Close) {
    separate() << Open;
    NeedsComma = false;
    WriteContents();
    Out << Close;
    NeedsComma = true;
  }

  Text &Out;
  bool NeedsComma = false;
};

} // namespace racewindow

#endif
