// Keeps a shared page's granules and its records in step. A granule that is not
// suspended comes after all of its records as well as its logged accesses.
#ifndef RACEWINDOW_DETECT_SHARING_H
#define RACEWINDOW_DETECT_SHARING_H

#include "detect/Granule.h"
#include "detect/Page.h"

namespace racewindow {

/// Gives granules to a page that has no holders.
void createGranules(const Thread &T, const LockedPage &P);

/// Only once the holders' use of them is summarized, or void. If one of them
/// may be about to store into a granule, the page keeps the array for its next
/// use: elsewhere, the old time would let an allocation begin too early.
void dropGranules(const LockedPage &P);

/// For a page whose whole history is void.
void forgetSharing(const LockedPage &P);

/// Before an exact check: suspends the granules that do not admit the access,
/// and leaves summaries in their place. Returns whether there were any.
bool suspendGranules(const Thread &T, const LockedPage &P, Extent Bytes,
                     AccessKind Kind);

/// After it: resumes the suspended ones, where they would admit it next time.
void resumeGranules(const Thread &T, const LockedPage &P, Extent Bytes,
                    AccessKind Kind, bool HasFailed);

/// No earlier than any other thread's access that the granules of these bytes
/// stand for.
Time latestUse(const Thread &T, const LockedPage &P, Extent Bytes);

Birth *createBirths(const LockedPage &P);

} // namespace racewindow

#endif
