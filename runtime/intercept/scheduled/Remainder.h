// A blocking call that moves all of its data is made in pieces that do not
// block, so that other threads can run in between.
#ifndef RACEWINDOW_INTERCEPT_SCHEDULED_REMAINDER_H
#define RACEWINDOW_INTERCEPT_SCHEDULED_REMAINDER_H

#include "intercept/scheduled/Scheduled.h"

#include <sys/socket.h>

namespace racewindow::scheduled {

/// What is left of such a call. It looks at the call's data only once the
/// kernel has accepted them.
class Remainder {
public:
  Remainder(const Call &Whole, Data Given, bool IsReceiving)
      : Original(Whole), Form(Given), Receives(IsReceiving) {}

  /// The call for the next piece. It points into this object.
  Call next();

  /// That call has moved \p Count bytes. Returns whether to go on.
  bool advance(size_t Count);

  size_t moved() const { return Moved; }

private:
  std::span<iovec> partsOfOriginal();

  Call Original;
  Data Form;
  bool Receives;
  size_t Moved = 0;

  /// The parts that are not done, and how much of the first one is.
  std::span<iovec> Parts;
  size_t Offset = 0;

  iovec OnlyPart{};
  iovec BegunPart{};
  msghdr Message{};
  size_t ControlRoom = 0;
};

} // namespace racewindow::scheduled

#endif
