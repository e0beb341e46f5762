// File descriptors as shared objects. Each has a byte that stands for it: to
// open or close the descriptor writes the byte, and to use it reads the byte.
// All of this is called outside a RuntimeScope and takes any number.
#ifndef RACEWINDOW_INTERCEPT_IO_DESCRIPTORS_H
#define RACEWINDOW_INTERCEPT_IO_DESCRIPTORS_H

#include "intercept/Call.h"
#include "intercept/io/Channels.h"
#include "intercept/scheduled/Scheduled.h"

namespace racewindow {

/// The channels that a descriptor reads from and writes to.
struct Ends {
  ChannelId In = NoChannel;
  ChannelId Out = NoChannel;

  /// Whether the reader sees the end of the data when this is closed.
  bool IsStream = false;
};

/// Without \p Known, the ends follow from the file, when they are first needed.
void openDescriptor(const Claims &By, int Number,
                    std::optional<Ends> Known = {});

/// \p Number now names another file. dup2 does that in one step, so it is no
/// race with other uses.
void redirectDescriptor(const Claims &By, int Number, Ends New);

/// Called before the real call, after which the number may be another thread's.
void closeDescriptor(const Claims &By, int Number);

/// Closes those that are known to be open.
void closeDescriptors(const Claims &By, unsigned First, unsigned Last);

Ends endsOf(int Number);
Ends useDescriptor(const Claims &By, int Number);

/// \p Number goes through a socket, perhaps to this process, where its copy
/// will have only the ends that follow from the file.
void passDescriptor(int Number);

/// How many bits of its sets a select with \p Limit uses. The kernel stops at
/// the end of its table, so programs pass their limit on open files with sets
/// of the usual size.
int selectedBits(int Limit);

/// For a report.
bool locateDescriptor(Address At, Location &Found);

using scheduled::Data;

/// Runs a call that takes from the descriptor, and may wait until it can.
/// \p Flags are those of recv. Returns the result, as a count.
inline ptrdiff_t receive(Call &C, int Number, int Flags = 0,
                         Data Form = Data::Otherwise) {
  const Ends Used = useDescriptor(C, Number);
  if (isScheduled())
    scheduled::takeInput(C, Number, Flags, Form);
  const auto Count = C.run<ptrdiff_t>();
  if (static_cast<int>(Count) != -1)
    receiveFrom(Used.In);
  return Count;
}

/// The same for a call that gives. The receiver may act before it returns, so
/// the caller claims the data first.
inline ptrdiff_t transmit(Call &C, int Number, int Flags = 0,
                          Data Form = Data::Otherwise) {
  if (isScheduled() && !scheduled::awaitRoom(C, Number, Flags, Form))
    return C.run<ptrdiff_t>();
  sendInto(useDescriptor(C, Number).Out);
  if (isScheduled())
    scheduled::giveOutput(C, Number, Flags, Form);
  return C.run<ptrdiff_t>();
}

} // namespace racewindow

#endif
