// Names for this process's code and data. Each is looked up once. Everything
// here may be called wherever report() may.
#ifndef RACEWINDOW_REPORT_SYMBOLS_H
#define RACEWINDOW_REPORT_SYMBOLS_H

#include "report/Binaries.h"
#include "report/Symbolizer.h"
#include "support/Chain.h"

namespace racewindow {

/// Frames and variables last as long as the process.
struct Frame : SourceLocation {
  /// File has no ".." in it; this is as the compiler recorded it.
  std::string_view RecordedFile;

  /// Without a module, Offset is the address itself.
  const Binary *In = nullptr;
  uint64_t Offset = 0;

  /// In a system header or a system library.
  bool IsLibrary = false;
};

struct Variable {
  std::string_view Name;
  Address Start;
  size_t Size;
  SourceLocation Declared;
  const Binary *In;
};

struct ResolvedStack {
  /// Innermost first, with inlined functions, and without the runtime's own.
  Vector<const Frame *> Frames;
  bool IsComplete = true;

  /// The innermost frame that is not a library's, or else the innermost, or
  /// else a frame that knows nothing.
  const Frame &userFrame() const;
};

/// At least one frame, the innermost inlined function first.
std::span<const Frame> symbolize(Pc At);

ResolvedStack resolveStack(StackId Stack);

/// The global or static variable that covers \p At, or null.
const Variable *variableAt(Address At);

/// Ends the process if external_symbolizer_path cannot be run.
void checkSymbolizerOption();

/// Whether source lines were wanted and the symbolizer is missing or broken.
bool isSymbolizerMissing();

/// Ends this process's symbolizer. It starts again when it is needed.
void stopSymbolizer();

/// In a new child process, lets go of the parent's.
void abandonSymbolizer();

} // namespace racewindow

#endif
