// Which field of a row holds what.
#ifndef RACEWINDOW_TOOLS_TRACE_LAYOUT_H
#define RACEWINDOW_TOOLS_TRACE_LAYOUT_H

#include "trace/Fields.h"
#include "trace/Record.h"

#include "llvm/Support/Error.h"

#include <array>

namespace racewindow::tool {

enum Column : uint8_t { ThreadColumn, BlockColumn, TimeColumn, OpColumn };
constexpr size_t ColumnCount = 4;

/// The default is that of a trace without a header.
class Layout {
public:
  /// An error says why the row is no header.
  static llvm::Expected<Layout> fromHeader(Row Header);

  /// Whether rows have fields besides the four, which are ignored.
  bool hasExtraFields() const { return Width > ColumnCount; }

  /// Splits a row as this layout's rows are split.
  Row split(llvm::StringRef Text) const;

  llvm::Expected<Record> read(const Row &Values) const;

  bool operator==(const Layout &) const = default;

  /// The index of each column's field.
  std::array<size_t, ColumnCount> Positions = {0, 1, 2, 3};

private:
  size_t Width = ColumnCount;

  /// Binding only with extra fields, whose text may hold other separators.
  char Separator = Blanks;
};

} // namespace racewindow::tool

#endif
