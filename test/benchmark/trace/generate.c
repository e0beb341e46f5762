// generate RECORDS BLOCKS sorted|shuffled: prints a random trace of 16 threads,
// a quarter of it writes.
#include "driver.h"

int main(int argc, char **argv) {
  REQUIRE(argc == 4);
  const uint64_t Records = intArgument(argc, argv, 1);
  const uint64_t Blocks = intArgument(argc, argv, 2);
  const int IsShuffled = strcmp(argv[3], "shuffled") == 0;
  uint64_t Random = 1;
  puts("thread,block,time,op");
  for (uint64_t I = 0; I < Records; ++I) {
    const uint64_t Bits = nextRandom(&Random);
    const uint64_t Time = IsShuffled ? nextRandom(&Random) % Records : I;
    printf("%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%c\n", Bits % 16,
           (Bits >> 8) % Blocks, Time, "RRRW"[(Bits >> 4) % 4]);
  }
  return 0;
}
