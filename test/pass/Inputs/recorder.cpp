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

constexpr size_t RingWords = 1 << 16;
uint64_t OnlyFrame;
struct {
  uint64_t Ring[RingWords];
  FastState State;
  Gate OnlyGate;
} Storage;
FastState &State = Storage.State;
thread_local FastState *Current = &Storage.State;

char Claims[ArenaSize + 1];
uint64_t Seen;

void require(bool Holds, const char *Claim) {
  if (!Holds) {
    fprintf(stderr, "recorder: not true that %s\n", Claim);
    exit(1);
  }
}

/// Catches a position that is stale, or was advanced without a word.
uint64_t consumeLog() {
  require(State.Position >= Seen, "the position never goes back");
  uint64_t Word = 0;
  for (; Seen < State.Position; ++Seen) {
    Word = Storage.Ring[Seen % RingWords];
    require(Word != 0, "every word up to the position is written");
    Storage.Ring[Seen % RingWords] = 0;
  }
  require(Storage.Ring[Seen % RingWords] == 0, "every word is published");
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
  consumeLog();
  Seen = ++State.Position;
  claim(Address, Size, IsWrite);
}

} // namespace

extern "C" [[clang::preserve_all]] void recordMiss(char *Address,
                                                   Site &Missed) {
  require(consumeLog() ==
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

// Spoils every register that the real hook may.
asm(R"(.text
.globl __racewindow_miss
__racewindow_miss:
  push %rbp; mov %rsp, %rbp; and $-16, %rsp; call recordMiss
  mov $-1, %rdi; mov $-1, %rsi; mov $-1, %r11
  leave; ret)");

intptr_t __racewindow_attach(uint32_t) {
  State = {0, ~(RingWords - 1), 1, 0, 0, &OnlyFrame, 0, nullptr};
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
