#ifndef RACEWINDOW_TOOLS_REPORT_MARKUP_H
#define RACEWINDOW_TOOLS_REPORT_MARKUP_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace racewindow::tool::report {

/// Prints as text in XML or HTML, between tags or in a quoted attribute.
struct Escaped {
  llvm::StringRef Text;

  friend llvm::raw_ostream &operator<<(llvm::raw_ostream &Out, Escaped Value) {
    llvm::printHTMLEscaped(Value.Text, Out);
    return Out;
  }
};

} // namespace racewindow::tool::report

#endif
