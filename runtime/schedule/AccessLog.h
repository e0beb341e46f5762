// The accesses of a run, for the searches that ask for them.
#ifndef RACEWINDOW_SCHEDULE_ACCESSLOG_H
#define RACEWINDOW_SCHEDULE_ACCESSLOG_H

#include "support/AccessKind.h"
#include "support/Base.h"

namespace racewindow {

/// By the running thread, and about to happen.
void logAccess(Pc Site, Address At, size_t Size, AccessKind Kind);
void logFree(Address At, size_t Size);

/// At a scheduling point: logs what the writes since the last one have left.
void completeLoggedWrites();

} // namespace racewindow

#endif
