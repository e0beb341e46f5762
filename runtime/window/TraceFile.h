#ifndef RACEWINDOW_WINDOW_TRACEFILE_H
#define RACEWINDOW_WINDOW_TRACEFILE_H

#include "support/Text.h"
#include "window/BlockWindow.h"

namespace racewindow {

/// Writes a trace through a shared mapping, so that a crash loses no record and
/// no descriptor stays open for the program to close. The file grows by empty
/// lines, which readers skip. Not thread-safe. A failure ends the process.
class TraceFile {
public:
  /// Writes to \p Wanted, or to that name plus .PID while another process does.
  void create(std::string_view Wanted, uint64_t BytesPerBlock);

  void addRecord(uint64_t Block, const WindowAccess &Access);
  void addLine(std::string_view Line);

  /// Cuts off the empty lines.
  void trim();

  /// After a fork. The child's file appears with its first record.
  void leaveToParent();

private:
  void begin();
  bool claim();
  void extend();
  void unmap();
  long check(long Result);

  Text Base;
  Text Path;
  uint64_t BlockSize = 0;
  bool HasBegun = false;

  /// Set for a pipe or terminal, which gets each line as it comes.
  std::optional<int> Stream;

  /// Covers the file from ChunkStart on.
  char *Chunk = nullptr;
  uint64_t ChunkStart = 0;
  uint64_t Length = 0;
};

} // namespace racewindow

#endif
