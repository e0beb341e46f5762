#ifndef RACEWINDOW_REPORT_SUBPROCESS_H
#define RACEWINDOW_REPORT_SUBPROCESS_H

#include "support/Text.h"

namespace racewindow {

/// A program that answers requests on its standard input, hidden from the
/// process that runs it: no fork handler runs, no SIGCHLD arrives, and wait()
/// does not see it. It ends when this process does. Not thread-safe.
class Subprocess {
public:
  /// The arrays end with null, and must last until stop(). Does nothing if the
  /// program is running.
  void start(const char *const *Arguments, const char *const *Environment);

  /// Sends \p Request, and reads until the reply ends with \p Terminator. On
  /// failure it stops the program and returns false.
  bool ask(std::string_view Request, std::string_view Terminator, Text &Reply);

  /// Ends the program and waits for it. In a child of the process that started
  /// it, only lets go of it.
  void stop();

  bool isOwnedByThisProcess() const;

private:
  bool exchange(std::string_view Request, std::string_view Terminator,
                Text &Reply) const;

  /// The program under test may have closed the descriptor and reused its
  /// number.
  bool stillHasSocket() const;

  [[noreturn]] static void runKeeper(Subprocess *Self);
  [[noreturn]] static void runProgram(Subprocess *Self);

  const char *const *Arguments = nullptr;
  const char *const *Environment = nullptr;
  char *Stacks = nullptr;

  long Owner = 0;
  long Keeper = 0; ///< 0 unless running.
  int Socket = 0;
  int FarSocket = 0;
  uint64_t SocketInode = 0;
};

} // namespace racewindow

#endif
