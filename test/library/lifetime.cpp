// Freeing and unmapping race with unordered accesses, and reuse starts afresh.
// RUN: %build-sides && %run-sides
#include "sides.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <netdb.h>
#include <new>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

char *Small, *Large, *Object, *Pages;

char *mapPages(void *At, int Flags) {
  return (char *)mmap(At, 8192, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | Flags, -1, 0);
}

void useLibc() {
  FILE *Stream = tmpfile();
  putc_unlocked('x', Stream);
  fclose(Stream);
  freelocale(newlocale(LC_ALL_MASK, "C.UTF-8", nullptr));
  addrinfo Hints = {AI_NUMERICHOST}, *Found;
  if (!getaddrinfo("127.0.0.1", nullptr, &Hints, &Found)) {
    LOAD(Found->ai_family);
    freeaddrinfo(Found);
  }
}

void checkAllocator() {
  for (size_t Size = 0; Size < 1100; ++Size) {
    char *Block = (char *)calloc(Size, 1);
    expect(malloc_usable_size(Block) == Size);
    memset(Block, 7, Size);
    Block = (char *)realloc(Block, Size + 9);
    expect(malloc_usable_size(Block) == Size + 9 &&
           (!Size || Block[Size - 1] == 7));
    expect(!realloc(Block, SIZE_MAX - 3) && errno == ENOMEM);
    expect(malloc_usable_size(Block) == Size + 9);
    free(Block);
  }
  expect(!malloc(SIZE_MAX) && !calloc(SIZE_MAX / 2, 4) &&
         !reallocarray(nullptr, SIZE_MAX / 2, 4));
  expect(!realloc(malloc(1), 0));
  expect((uintptr_t)aligned_alloc(256, 256) % 256 == 0 &&
         (uintptr_t)valloc(1) % 4096 == 0);
  expect((uintptr_t)operator new(8, std::align_val_t{512}) % 512 == 0);
  expect(!operator new(SIZE_MAX / 2, std::nothrow));

  static int Handled;
  std::set_new_handler([] { ++Handled, std::set_new_handler(nullptr); });
  try {
    operator new(SIZE_MAX / 2);
  } catch (const std::bad_alloc &) {
    ++Handled;
  }
  expect(Handled == 2);
}

int main() {
  checkAllocator();
  SetUp = [] {
    Small = (char *)malloc(100);
    Large = (char *)malloc(1 << 20);
    Object = new char[100];
    Pages = mapPages(nullptr, 0);
  };
  RACES(LOAD(Small[99]), free(Small));
  RACES(LOAD(Large[500000]), free(Large));
  RACES(LOAD(Small[50]), realloc(Small, 5000));
  RACES(LOAD(Object[50]), delete[] Object);
  RACES(LOAD(Pages[5000]), munmap(Pages, 8192));
  expect(isReported([] { free(Small); }, [] { LOAD(Small[50]); }, false));

  SILENT((STORE(Large[500000]), free(Large)),
         STORE(((char *)malloc(1 << 20))[500000]));
  SILENT((STORE(Pages[0]), munmap(Pages, 8192)),
         STORE(*mapPages(Pages, MAP_FIXED)));
  SILENT(useLibc(), useLibc());
  puts("done");
}
