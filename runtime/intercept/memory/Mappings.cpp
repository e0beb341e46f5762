// Memory that the program maps by itself.
#include "intercept/Call.h"
#include "schedule/Accesses.h"
#include "schedule/Scheduler.h"
#include "schedule/state/State.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/single_threaded.h>

namespace racewindow {
namespace {

constexpr Address AddressLimit = Address{1} << 47;

void forgetPages(Address Start, size_t Size) {
  const RuntimeScope Scope;
  if (ThisTask)
    noteMemoryGone(Start, roundUp(Size, abi::PageSize));
  forgetMemory(Scope.thread(), Start, roundUp(Size, abi::PageSize));
}

void map(Call &C, void *, size_t Size, int Protection) {
  const void *Start = C.run<void *>();
  if (Start == MAP_FAILED)
    return;
  forgetPages(addressOf(Start), Size);
  // With one thread nothing can race with it, and a record would cost memory.
  if (C.isChecked() && (Protection & PROT_WRITE) && !__libc_single_threaded) {
    const RuntimeScope Scope;
    noteAllocation(Scope.thread(), C.site(), addressOf(Start), Size);
  }
}

bool isValidRange(Address Start, size_t Size) {
  return Start % abi::PageSize == 0 && Start < AddressLimit &&
         Size <= AddressLimit - Start;
}

// History goes before the call: afterwards the pages may be another thread's.
void unmap(Call &C, Address Start, size_t Size) {
  if (!isValidRange(Start, Size))
    return;
  if (C.isChecked() && !__libc_single_threaded) {
    const RuntimeScope Scope;
    noteFree(Scope.thread(), C.site(), Start, Size);
  }
  forgetPages(Start, Size);
}

void remap(Call &C, Address Old, size_t OldSize, size_t Size) {
  if (!isValidRange(Old, OldSize))
    return;
  if (ThisTask) {
    const RuntimeScope Scope;
    noteMemoryGone(Old, OldSize);
    noteHiddenEffect(Old);
  }
  // The old pages may keep their history, for whoever maps them drops it.
  const auto New = C.run<Address>();
  const size_t Kept = New == Old ? roundUp(OldSize, abi::PageSize) : 0;
  if (New != addressOf(MAP_FAILED) && Size > Kept)
    forgetPages(New + Kept, Size - Kept);
}

void attachSegment(Call &C, int Segment) {
  const auto Start = C.run<Address>();
  shmid_ds Status;
  if (Start != addressOf(MAP_FAILED) && !shmctl(Segment, IPC_STAT, &Status))
    forgetPages(Start, Status.shm_segsz);
}

} // namespace

RW_MODEL(mmap, map)
RW_MODEL(mmap64, map)
RW_MODEL(munmap, unmap)
RW_MODEL(mremap, remap)
RW_MODEL(shmat, attachSegment)

} // namespace racewindow
