// The lines of a json= file, as docs/findings.md specifies them. What a line
// leaves out is empty or 0 here, and no text has a control character but tab.
#ifndef RACEWINDOW_TOOLS_REPORT_FINDINGS_H
#define RACEWINDOW_TOOLS_REPORT_FINDINGS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <optional>
#include <vector>

namespace racewindow::tool::report {

using ThreadNumber = uint64_t;

struct Frame {
  std::string Function;
  std::string File;
  uint64_t Line = 0;
  uint64_t Column = 0;
  std::string Module;
  uint64_t Offset = 0;
  bool IsLibrary = false;

  /// FILE:LINE, or (MODULE+OFFSET) if the line is unknown.
  std::string place() const;

  /// The same without folders.
  std::string shortPlace() const;

  llvm::StringRef name() const {
    return Function.empty() ? llvm::StringRef("??") : Function;
  }
};

/// A sentence and the stack that goes with it.
struct Trace {
  std::string Text;
  std::vector<Frame> Stack;
  bool IsTruncated = false;
};

struct Excerpt {
  uint64_t FirstLine = 0;
  std::vector<std::string> Lines;
};

struct Access {
  std::string Kind;
  uint64_t Address = 0;
  uint64_t Size = 0;
};

/// What events and steps have in common.
struct Deed {
  std::optional<ThreadNumber> Thread;
  std::string Action;
  std::string Object;

  /// The innermost frame that is not a library's.
  Frame Place;
  Excerpt Source;

  /// The line at Place, without its indentation.
  llvm::StringRef code() const;
};

struct Event : Deed, Trace {
  std::optional<Access> Touched;
  std::optional<ThreadNumber> WaitsFor;
  std::vector<std::string> Locks;
};

struct Step : Deed {
  bool IsPreemption = false;
  bool StartsCycle = false;
};

struct Location : Trace {
  std::string Type;
  std::string Name;
  uint64_t Address = 0;
  uint64_t Start = 0;
  uint64_t Size = 0;
};

struct Finding {
  std::string Kind;
  std::string Title;
  std::string Summary;
  Frame Place;
  std::string Program;
  std::string Test;
  std::vector<Event> Events;
  Location Where;
  std::vector<Trace> Threads;
  std::vector<Step> Steps;

  /// The line that this was read from.
  std::string Json;

  /// The location and the creation of each thread, as far as they are known.
  std::vector<const Trace *> background() const;
};

/// "main thread", "thread 3" or "unknown thread".
std::string threadName(std::optional<ThreadNumber> Thread);

/// Hands over each finding. An error names the file, the line and the cause.
llvm::Error parseFindings(llvm::MemoryBufferRef File,
                          llvm::function_ref<void(Finding)> Take);

} // namespace racewindow::tool::report

#endif
