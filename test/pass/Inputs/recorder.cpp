// Stands in for the runtime. Every gate stays closed, and each call of
// barrier() prints what was claimed of the array Arena since the last: one
// letter a byte.
#include "abi/Abi.h"
#include "abi/Hooks.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

using namespace racewindow::abi;

constexpr size_t ArenaSize = 512;
extern "C" {
alignas(64) char Arena[ArenaSize];
}

namespace {

constexpr int64_t RingWords = 64;
constexpr int64_t FirstIndex = RingSlack - RingWords;
uint64_t OnlyFrame;
struct {
  uint64_t Ring[RingWords];
  FastState State;
  Gate OnlyGate;
} Storage;
FastState &State = Storage.State;
thread_local FastState *Current = &Storage.State;

char Claims[ArenaSize + 1];
int64_t Seen = FirstIndex;

void require(bool Holds, const char *Claim) {
  if (!Holds) {
    fprintf(stderr, "recorder: not true that %s\n", Claim);
    exit(1);
  }
}

uint64_t &wordAt(int64_t Index) { return Storage.Ring[Index - FirstIndex]; }

/// Catches an index that is stale, or was advanced without a word.
uint64_t consumeLog(int64_t End) {
  require(End >= Seen, "the index never goes back");
  require(End < RingSlack, "a run stays within the ring");
  uint64_t Word = 0;
  for (; Seen < End; ++Seen) {
    Word = wordAt(Seen);
    wordAt(Seen) = 0;
    require(Word != 0, "every word up to the index is written");
  }
  require(wordAt(Seen) == 0, "every word is published");
  return Word;
}

void claim(const void *Address, size_t Size, bool IsWrite) {
  for (size_t Index = static_cast<const char *>(Address) - Arena;
       Size-- && Index < ArenaSize; ++Index)
    if (Claims[Index] != 'W')
      Claims[Index] = IsWrite ? 'W' : 'r';
}

/// Like the real hooks, these append to the log themselves.
void claimByCall(const void *Address, size_t Size, bool IsWrite) {
  consumeLog(State.Index);
  Seen = State.Index = State.Index < 0 ? State.Index + 1 : FirstIndex;
  claim(Address, Size, IsWrite);
}

} // namespace

extern "C" [[clang::preserve_all]] void recordMiss(char *Address,
                                                   Site &Missed) {
  require(consumeLog(State.Reached) ==
              logWord(reinterpret_cast<uint64_t>(Address), 0) + ColdSiteWord,
          "a miss follows its own log word");
  require(Storage.OnlyGate.ReadTime == State.Time ||
              Storage.OnlyGate.WriteTime == State.Time,
          "a check stores the present time");
  Storage.OnlyGate = {};
  auto *Members = reinterpret_cast<SiteMember *>(&Missed + 1);
  for (int Index = 0; Index < Missed.MemberCount; ++Index)
    claim(Address + Members[Index].Offset, Members[Index].Size,
          Members[Index].IsWrite);
}

extern "C" [[clang::preserve_all]] void recordWrap() {
  require(State.Reached >= 0, "only a full ring wraps");
  consumeLog(State.Reached);
  Seen = State.Index = FirstIndex;
}

// Spoils every register that the real hooks may.
asm(R"(.text
.globl __racewindow_miss
__racewindow_miss:
  push %rbp; mov %rsp, %rbp; and $-16, %rsp; call recordMiss
  mov $-1, %rdi; mov $-1, %rsi; mov $-1, %r11
  leave; ret
.globl __racewindow_wrap
__racewindow_wrap:
  push %rbp; mov %rsp, %rbp; and $-16, %rsp; call recordWrap
  mov $-1, %r11
  leave; ret)");

intptr_t __racewindow_attach(uint32_t) {
  State = {FirstIndex, FirstIndex, 1, 0, 0, &OnlyFrame, 0, 0, 0, nullptr};
  memset(Claims, '.', ArenaSize);
  return reinterpret_cast<char *>(&Current) -
         static_cast<char *>(__builtin_thread_pointer());
}

void __racewindow_read(const void *At, size_t Size) {
  claimByCall(At, Size, false);
}
void __racewindow_write(const void *At, size_t Size) {
  claimByCall(At, Size, true);
}
void __racewindow_loop_read(const void *At, size_t Size) {
  claimByCall(At, Size, false);
}
void __racewindow_loop_write(const void *At, size_t Size) {
  claimByCall(At, Size, true);
}
void *__racewindow_memmove(void *To, const void *From, size_t Size) {
  claimByCall(From, Size, false);
  claimByCall(To, Size, true);
  return memmove(To, From, Size);
}
void *__racewindow_memcpy(void *To, const void *From, size_t Size) {
  return __racewindow_memmove(To, From, Size);
}
void *__racewindow_memset(void *To, int Byte, size_t Size) {
  claimByCall(To, Size, true);
  return memset(To, Byte, Size);
}

extern "C" void barrier() {
  claimByCall(nullptr, 0, false);
  ++State.Time;
  printf("%u %s\n", State.Depth, Claims);
  memset(Claims, '.', ArenaSize);
}
