#include "intercept/io/Descriptors.h"

#include "detect/Stack.h"
#include "support/SpinLock.h"
#include "support/Syscall.h"

#include <sys/select.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

namespace racewindow {
namespace {

enum State : uint8_t {
  /// Or open without our knowing: libc and raw system calls open files too.
  Closed,
  Open,
  OpenWithEnds,
};

struct Descriptor {
  /// The byte that stands for it; never really accessed.
  char Identity;

  /// Guards changes. Is changes after Channels, for readers without the lock.
  SpinLock Lock;
  State Is;
  Ends Channels;
  ThreadNumber Owner;
  StackId CreatedAt;
};

constexpr unsigned ChunkSize = 4096;
constexpr unsigned ChunkCount = 4096;
Descriptor *Chunks[ChunkCount];
SpinLock GrowthLock;

/// Null if its chunk is not there yet.
const Descriptor *peek(unsigned Number) {
  const Descriptor *Chunk = loadShared(Chunks[Number / ChunkSize]);
  return Chunk ? &Chunk[Number % ChunkSize] : nullptr;
}

Descriptor *find(unsigned Number) {
  if (Number >= ChunkCount * ChunkSize)
    return nullptr;
  Descriptor *&Chunk = Chunks[Number / ChunkSize];
  if (!loadShared(Chunk)) [[unlikely]] {
    const Guard Hold(GrowthLock);
    if (!Chunk)
      storeShared(Chunk, mapMemory(ChunkSize * sizeof(Descriptor)));
  }
  return &Chunk[Number % ChunkSize];
}

Ends endsOfFile(const struct stat &File) {
  constexpr unsigned MemoryDevices = 1; // /dev/null and its kin.
  if (S_ISCHR(File.st_mode) && major(File.st_rdev) == MemoryDevices)
    return {};
  if (S_ISCHR(File.st_mode) || S_ISSOCK(File.st_mode))
    return {CommonChannel, CommonChannel, true};
  const ChannelId Own = channelNamed(File.st_dev, File.st_ino);
  return {Own, Own, S_ISFIFO(File.st_mode)};
}

void renew(Thread &T, Descriptor &Entry, ThreadNumber Owner,
           StackId CreatedAt) {
  forgetMemory(T, addressOf(&Entry.Identity), 1);
  Entry.Owner = Owner;
  Entry.CreatedAt = CreatedAt;
}

/// Brings the entry up to date with the kernel, and returns its ends.
Ends refresh(Thread &T, Descriptor &Entry, int Number) {
  const Guard Hold(Entry.Lock);
  if (Entry.Is == State::OpenWithEnds) [[likely]]
    return Entry.Channels;
  struct stat File;
  if (rawSyscall(SYS_fstat, Number, &File) < 0)
    return {};
  if (Entry.Is == State::Closed)
    renew(T, Entry, UnknownThread, EmptyChain);
  Entry.Channels = endsOfFile(File);
  storeShared(Entry.Is, State::OpenWithEnds);
  return Entry.Channels;
}

void assign(Descriptor &Entry, State Now, Ends Channels = {}) {
  const Guard Hold(Entry.Lock);
  Entry.Channels = Channels;
  storeShared(Entry.Is, Now);
}

void claim(Thread &T, const Claims &By, Descriptor &Entry, AccessKind Kind) {
  if (By.isChecked())
    checkAccess(T, By.site(), addressOf(&Entry.Identity), 1, Kind);
}

} // namespace

void openDescriptor(const Claims &By, int Number, std::optional<Ends> Known) {
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  Descriptor *Entry = find(Number);
  if (!Entry)
    return;
  renew(T, *Entry, T.Info.Number,
        By.isChecked() ? currentStack(By.site()) : currentCallers());
  assign(*Entry, Known ? State::OpenWithEnds : State::Open,
         Known.value_or(Ends{}));
  claim(T, By, *Entry, AccessKind::Write);
}

void redirectDescriptor(const Claims &By, int Number, Ends New) {
  useDescriptor(By, Number);
  const RuntimeScope Scope;
  if (Descriptor *Entry = find(Number))
    assign(*Entry, State::OpenWithEnds, New);
}

void closeDescriptor(const Claims &By, int Number) {
  const RuntimeScope Scope;
  Descriptor *Entry = find(Number);
  if (!Entry)
    return;
  const Ends Last = refresh(Scope.thread(), *Entry, Number);
  // A call that fails changes nothing.
  claim(Scope.thread(), By, *Entry,
        Entry->Is == State::Closed ? AccessKind::Read : AccessKind::Write);
  assign(*Entry, State::Closed);
  if (Last.IsStream)
    sendInto(Last.Out);
}

void closeDescriptors(const Claims &By, unsigned First, unsigned Last) {
  Last = std::min(Last, (ChunkCount * ChunkSize) - 1);
  for (unsigned Number = First; Number <= Last; ++Number) {
    const Descriptor *Entry = peek(Number);
    if (!Entry)
      Number |= ChunkSize - 1;
    else if (Entry->Is != State::Closed)
      closeDescriptor(By, Number);
  }
}

Ends endsOf(int Number) {
  if (static_cast<unsigned>(Number) >= ChunkCount * ChunkSize)
    return {};
  // A stream asks for each character.
  if (const Descriptor *Known = peek(Number);
      Known && loadShared(Known->Is) == State::OpenWithEnds)
    return Known->Channels;
  const RuntimeScope Scope;
  Descriptor *Entry = find(Number);
  return Entry ? refresh(Scope.thread(), *Entry, Number) : Ends{};
}

Ends useDescriptor(const Claims &By, int Number) {
  const RuntimeScope Scope;
  Descriptor *Entry = find(Number);
  if (!Entry)
    return {};
  const Ends Used = refresh(Scope.thread(), *Entry, Number);
  claim(Scope.thread(), By, *Entry, AccessKind::Read);
  return Used;
}

void passDescriptor(int Number) {
  struct stat File;
  if (rawSyscall(SYS_fstat, Number, &File) < 0)
    return;
  const Ends Own = endsOf(Number);
  const Ends Copy = endsOfFile(File);
  if (Own.In == Copy.In)
    return;
  watchChannel(Copy.In, Own.In);
  watchChannel(Own.Out, Copy.Out);
}

int selectedBits(int Limit) {
  if (Limit <= FD_SETSIZE)
    return Limit;
  int Number = std::min<int>(Limit, ChunkCount * ChunkSize);
  while (--Number >= 0) {
    const Descriptor *Entry = peek(Number);
    if (!Entry)
      Number -= Number % ChunkSize;
    else if (loadShared(Entry->Is) != State::Closed)
      break;
  }
  return std::max(Number + 1, FD_SETSIZE);
}

bool locateDescriptor(Address At, Location &Found) {
  for (unsigned I = 0; I < ChunkCount; ++I) {
    const Descriptor *Chunk = loadShared(Chunks[I]);
    const size_t Index = (At - addressOf(Chunk)) / sizeof(Descriptor);
    if (!Chunk || Index >= ChunkSize)
      continue;
    Found = {Location::Type::Descriptor,
             (I * ChunkSize) + Index,
             0,
             {Chunk[Index].Owner},
             Chunk[Index].CreatedAt};
    return true;
  }
  return false;
}

} // namespace racewindow
