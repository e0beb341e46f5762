#ifndef RACEWINDOW_TOOLS_EXPLORE_WORKER_H
#define RACEWINDOW_TOOLS_EXPLORE_WORKER_H

#include "explore/Target.h"
#include "explore/Trial.h"

#include <memory>
#include <optional>
#include <sys/types.h>

namespace racewindow::tool {

enum class Visibility : uint8_t {
  Hidden, ///< The program's output is dropped.
  Shown,
  Debugged, ///< Under gdb, which gets the terminal.
};

/// Runs one trial at a time: in a fork server if the plan allows it and the
/// program turns into one, or else in a new process.
class Worker {
public:
  static llvm::Expected<std::unique_ptr<Worker>> create(const Target &Program,
                                                        Visibility Mode);
  ~Worker();

  llvm::Error start(Trial Next);
  bool isBusy() const { return IsBusy; }

  /// Readable when a fork server has finished a run; -1 if there can be none.
  /// The end of any other run raises SIGCHLD.
  int socket() const { return Socket; }

  /// The run, if it has ended. Never waits.
  llvm::Expected<std::optional<Run>> collect();

  /// Ends the program's processes.
  void stop();

  const SharedChannel &channel() const { return *Shared; }
  llvm::Error notInstrumented() const;

private:
  Worker(const Target &ToRun, Visibility How) : Program(ToRun), Mode(How) {}

  llvm::Error spawn();
  [[noreturn]] void becomeProgram(int ProgramSocket, char *const *Words) const;
  std::optional<int> reap() const;
  std::optional<int> takeStatus();
  llvm::Error checkEnding(int WaitStatus) const;
  std::string capturedErrors() const;

  const Target &Program;
  Visibility Mode;
  Trial Current;
  SharedChannel *Shared = nullptr;
  int Memory = -1;
  int Errors = -1;
  int Socket = -1;
  pid_t Process = 0;
  bool IsBusy = false;
};

} // namespace racewindow::tool

#endif
