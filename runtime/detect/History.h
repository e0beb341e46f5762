// Reads a thread's log, perhaps while the thread is still writing it.
#ifndef RACEWINDOW_DETECT_HISTORY_H
#define RACEWINDOW_DETECT_HISTORY_H

#include "detect/Slot.h"

namespace racewindow {

/// The part of one logged access that lies in the page asked for.
struct LoggedAccess {
  uint64_t Position;
  Time At;
  Pc Site;
  Extent Bytes;
  uint16_t Size; ///< Of the access, not of the part.
  AccessKind Kind;
};

struct HistoryQuery {
  SlotId Of;
  Address PageBase;
  Extent Bytes;   ///< An access must have one of these.
  uint64_t Since; ///< The oldest position of interest.
  Time After;     ///< Only later accesses are of interest.

  /// A site's access up to this time may be left out if it was made again.
  Time Newest;
};

/// Visits the matching accesses that are still in the ring, newest first, until
/// \p Visit returns false. Each word is indexed once, and later searches skip
/// the chunks that cannot mention the page.
void searchHistory(const HistoryQuery &Query,
                   bool (*Visit)(void *, const LoggedAccess &), void *Context);

template <typename Visitor>
void searchHistory(const HistoryQuery &Query, Visitor Visit) {
  searchHistory(
      Query,
      [](void *Erased, const LoggedAccess &Access) {
        return (*static_cast<Visitor *>(Erased))(Access);
      },
      &Visit);
}

/// How a thread has used a page from some log position on, judged by a sample.
struct Usage {
  /// It went straight through the page, or kept it for longer than its log.
  bool IsThorough;

  /// Roughly how many accesses it made.
  uint64_t Count;
};

Usage estimateUsage(SlotId By, Address PageBase, uint64_t Since);

struct LoggedContext {
  StackId Callers = LostChain;
  LockSetId Locks = LostChain;
};

/// The stack and the locks of a thread as it wrote the word at \p Position.
LoggedContext contextAt(SlotId Of, uint64_t Position);

} // namespace racewindow

#endif
