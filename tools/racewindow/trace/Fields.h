// Cuts a row of a trace into fields, and reads single values.
#ifndef RACEWINDOW_TOOLS_TRACE_FIELDS_H
#define RACEWINDOW_TOOLS_TRACE_FIELDS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace racewindow::tool {

/// The separator that stands for any run of white space.
constexpr char Blanks = ' ';

struct Row {
  /// Without quotes or white space around them, and without empty ones at the
  /// end.
  llvm::SmallVector<llvm::StringRef, 8> Fields;
  char Separator = Blanks;
};

Row splitRow(llvm::StringRef Text, char Separator);

/// The same, with the separator that \p Text itself suggests.
Row splitRow(llvm::StringRef Text);

/// Cuts off what follows a # or //.
llvm::StringRef withoutComment(llvm::StringRef Text);

/// Decimal, or hexadecimal after 0x.
std::optional<uint64_t> parseInteger(llvm::StringRef Field);

/// Whether an operation is a write, if it is an operation at all.
std::optional<bool> parseIsWrite(llvm::StringRef Field);

/// Whether a row, even a faulty one, is too much like a record to be a title.
bool resemblesRecord(const Row &Candidate);

} // namespace racewindow::tool

#endif
