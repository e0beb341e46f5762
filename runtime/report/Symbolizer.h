// A client of llvm-symbolizer. It knows files and offsets, not this process.
#ifndef RACEWINDOW_REPORT_SYMBOLIZER_H
#define RACEWINDOW_REPORT_SYMBOLIZER_H

#include "report/Subprocess.h"

namespace racewindow {

/// What is unknown is empty or 0. The text lasts as long as the process.
struct SourceLocation {
  std::string_view Function;
  std::string_view File;
  uint32_t Line = 0;
  uint32_t Column = 0;
};

struct DataSymbol {
  std::string_view Name;
  uint64_t Offset = 0;
  uint64_t Size = 0;
  SourceLocation Declared;
};

/// The path of \p Name if it can be run, or null. A name without a slash is
/// looked for in \p SearchPath, which may be null.
const char *findProgram(std::string_view Name, const char *SearchPath);

/// The llvm-symbolizer of the LLVM that this was built with, or else one in
/// \p SearchPath, or null.
const char *findSymbolizer(const char *SearchPath);

/// Not thread-safe.
class Symbolizer {
public:
  /// \p Program starts at the first question. Its environment is only
  /// \p LibraryPath, if that is not null: it must not preload the runtime, and
  /// without DEBUGINFOD_URLS it stays off the network.
  void use(const char *Program, const char *LibraryPath);

  /// The innermost inlined function comes first. \p Offset is the address that
  /// the module was linked for.
  Vector<SourceLocation> findCode(std::string_view Module, uint64_t Offset);
  std::optional<DataSymbol> findData(std::string_view Module, uint64_t Offset);

  bool isWorking() const { return Arguments[0] && Failures < MostFailures; }
  Subprocess &process() { return Process; }

private:
  static constexpr unsigned MostFailures = 4;

  bool ask(std::string_view Command, std::string_view Module, uint64_t Offset,
           Text &Reply);

  Subprocess Process;
  const char *Arguments[4] = {};
  const char *Environment[2] = {};
  unsigned Failures = 0; ///< In a row.
};

} // namespace racewindow

#endif
