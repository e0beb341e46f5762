// Checks the accesses that the runtime makes known on the program's behalf.
#ifndef RACEWINDOW_DETECT_ACCESS_H
#define RACEWINDOW_DETECT_ACCESS_H

#include "detect/Thread.h"

namespace racewindow {

/// Checks and records a read or write, plain or atomic, of any size. Called
/// outside a RuntimeScope; does nothing while the thread is passing through.
void checkAccess(Pc Caller, Address At, size_t Size, AccessKind Kind);

/// Who made an access; only observers care.
enum class Origin : uint8_t { Interceptor, Instrumented, Loop, Atomic };

/// The same for a plain access, and quicker.
void checkRead(Pc Caller, const void *At, size_t Size,
               Origin From = Origin::Interceptor);
void checkWrite(Pc Caller, const void *At, size_t Size,
                Origin From = Origin::Interceptor);

/// The same from inside a RuntimeScope.
void checkAccess(Thread &T, Pc Caller, Address At, size_t Size,
                 AccessKind Kind);

/// New objects live here: drops the bytes' history and synchronization objects,
/// and counts as a write.
void noteAllocation(Thread &T, Pc Caller, Address At, size_t Size);

/// Counts as a write, and makes later accesses a use after free.
void noteFree(Thread &T, Pc Caller, Address At, size_t Size);

/// Like noteAllocation, but it races with nothing, and its cost follows what
/// was recorded there and not \p Size: for stacks and unmapped memory.
void forgetMemory(Thread &T, Address At, size_t Size);

/// Races on these bytes are never reported.
void markBenign(Address At, size_t Size);

} // namespace racewindow

#endif
