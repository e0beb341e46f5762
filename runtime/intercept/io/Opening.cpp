// The calls that make, copy and close descriptors.
#include "intercept/Effects.h"
#include "intercept/io/Descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

namespace racewindow {
namespace {

void opens(Call &C) { openDescriptor(C, C.run<int>()); }

/// For the objects that all share one inode.
void opensAnonymous(Call &C) {
  const ChannelId Own = newChannel();
  openDescriptor(C, C.run<int>(), Ends{Own, Own});
}

/// With a descriptor, the call only changes its mask.
void opensSignals(Call &C, int Existing) {
  if (Existing == -1)
    openDescriptor(C, C.run<int>(), Ends{SignalChannel});
}

void opensTemporary(Call &C, char *Pattern) {
  C.writeString(Pattern);
  opens(C);
}

void opensPipe(Call &C, int *Pair) {
  if (C.run<int>())
    return;
  C.write(Pair, 2 * sizeof(int));
  openDescriptor(C, Pair[0]);
  openDescriptor(C, Pair[1]);
}

void opensSocketPair(Call &C, int, int, int, int *Pair) {
  if (C.run<int>())
    return;
  C.write(Pair, 2 * sizeof(int));
  const ChannelId There = newChannel();
  const ChannelId Back = newChannel();
  openDescriptor(C, Pair[0], Ends{Back, There, true});
  openDescriptor(C, Pair[1], Ends{There, Back, true});
}

void duplicate(Call &C, int Old) {
  const Ends Shared = useDescriptor(C, Old);
  openDescriptor(C, C.run<int>(), Shared);
}

void duplicateOnto(Call &C, int Old, int New) {
  const Ends Shared = useDescriptor(C, Old);
  if (const Ends Replaced = endsOf(New); Replaced.IsStream)
    sendInto(Replaced.Out);
  if (C.run<int>() >= 0)
    redirectDescriptor(C, New, Shared);
}

/// A file lock keeps threads apart if each has opened the file for itself.
void lockFile(Call &C, int Number) {
  const Ends File = useDescriptor(C, Number);
  sendInto(File.Out);
  if (!C.run<int>())
    receiveFrom(File.In);
}

void control(Call &C, int Number, int Command) {
  if (Command == F_DUPFD || Command == F_DUPFD_CLOEXEC)
    duplicate(C, Number);
  else if (Command == F_OFD_SETLK || Command == F_OFD_SETLKW)
    lockFile(C, Number);
}

void closes(Call &C, int Number) {
  if (isScheduled())
    scheduled::close(C, Number);
  closeDescriptor(C, Number);
}

void closesFrom(Call &C, int First) {
  closeDescriptors(C, std::max(First, 0), ~0U);
}

void closesRange(Call &C, unsigned First, unsigned Last, unsigned Flags) {
  if (!(Flags & CLOSE_RANGE_CLOEXEC))
    closeDescriptors(C, First, Last);
}

void opensDirectory(Call &C) {
  if (DIR *Directory = C.run<DIR *>())
    openDescriptor(C, dirfd(Directory));
}

void usesDirectory(Call &C, DIR *Directory) {
  useDescriptor(C, dirfd(Directory));
}

void closesDirectory(Call &C, DIR *Directory) {
  if (Directory)
    closeDescriptor(C, dirfd(Directory));
}

} // namespace

RW_MODEL(open, all<readsString<0>, opens>)
RW_MODEL(open64, all<readsString<0>, opens>)
RW_MODEL(__open_2, all<readsString<0>, opens>)
RW_MODEL(__open64_2, all<readsString<0>, opens>)
RW_MODEL(creat, all<readsString<0>, opens>)
RW_MODEL(creat64, all<readsString<0>, opens>)
RW_MODEL(openat, all<readsString<1>, opens>)
RW_MODEL(openat64, all<readsString<1>, opens>)
RW_MODEL(__openat_2, all<readsString<1>, opens>)
RW_MODEL(__openat64_2, all<readsString<1>, opens>)
RW_MODEL(shm_open, all<readsString<0>, opens>)
RW_MODEL(opendir, all<readsString<0>, opensDirectory>)
RW_MODEL(mkstemp, opensTemporary)
RW_MODEL(mkstemp64, opensTemporary)
RW_MODEL(mkostemp, opensTemporary)
RW_MODEL(mkostemp64, opensTemporary)
RW_MODEL(memfd_create, opens)
RW_MODEL(socket, opens)
RW_MODEL(eventfd, opensAnonymous)
RW_MODEL(epoll_create, opensAnonymous)
RW_MODEL(epoll_create1, opensAnonymous)
RW_MODEL(timerfd_create, opensAnonymous)
RW_MODEL(inotify_init, opensAnonymous)
RW_MODEL(inotify_init1, opensAnonymous)
RW_MODEL(signalfd, opensSignals)
RW_MODEL(pipe, opensPipe)
RW_MODEL(pipe2, opensPipe)
RW_MODEL(socketpair, opensSocketPair)

RW_MODEL(dup, duplicate)
RW_MODEL(dup2, duplicateOnto)
RW_MODEL(dup3, duplicateOnto)
RW_MODEL(fcntl, control)
RW_MODEL(fcntl64, control)
RW_MODEL(flock, lockFile)

RW_CLAIMS(readdir, usesDirectory)
RW_CLAIMS(readdir64, usesDirectory)

RW_MODEL(close, closes)
RW_MODEL(mq_close, closes)
RW_MODEL(closefrom, closesFrom)
RW_MODEL(close_range, closesRange)
RW_MODEL(closedir, closesDirectory)

} // namespace racewindow
