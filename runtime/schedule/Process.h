// What ties the process to the world outside it.
#ifndef RACEWINDOW_SCHEDULE_PROCESS_H
#define RACEWINDOW_SCHEDULE_PROCESS_H

#include "schedule/Task.h"

namespace racewindow {

Vector<int> openDescriptors();

/// Remembers which files the process started with.
void noteInheritedDescriptors();
bool isInherited(int Descriptor);

/// Whether only this process can make the descriptor ready: it is a pipe, an
/// eventfd or a local socket that the program made, or an epoll set of those.
bool isPrivateDescriptor(int Descriptor);

/// The writable ones, but for the channel.
Vector<AddressRange> sharedMappings();

bool hasChildren();

/// Interval timers that are running, or POSIX timers.
bool hasTimers();
bool hasPosixTimers();

/// For the calling thread, as a mask.
uint64_t pendingSignals();

/// How the kernel would deliver a signal.
struct Disposition {
  bool HasHandler;
  bool Restarts;
};
Disposition dispositionOf(int Signal);

} // namespace racewindow

#endif
