#ifndef RACEWINDOW_SUPPORT_APART_H
#define RACEWINDOW_SUPPORT_APART_H

namespace racewindow {

/// From here on, the runtime's memory lies far from where the system puts the
/// program's own.
void mapMemoryApart();

} // namespace racewindow

#endif
