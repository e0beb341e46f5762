// Compresses a file repeatedly, cycling through levels that use different match
// finders.
#include <zstd.h>

#include "driver.h"

static void set(ZSTD_CCtx *Context, ZSTD_cParameter Parameter, int Value) {
  REQUIRE(!ZSTD_isError(ZSTD_CCtx_setParameter(Context, Parameter, Value)));
}

int main(int argc, char **argv) {
  static const int Levels[] = {1, 3, 6, 9};
  int Threads = intArgument(argc, argv, 2);
  int Rounds = intArgument(argc, argv, 3);
  size_t Size;
  unsigned char *Input = readFile(argv[1], &Size);
  size_t Capacity = ZSTD_compressBound(Size);
  unsigned char *Output = malloc(Capacity);
  ZSTD_CCtx *Context = ZSTD_createCCtx();
  REQUIRE(Output && Context);
  set(Context, ZSTD_c_nbWorkers, Threads);
  set(Context, ZSTD_c_jobSize, 512 << 10);
  set(Context, ZSTD_c_checksumFlag, 1);

  uint64_t Checksum = 0;
  for (int Round = 0; Round < Rounds; Round++) {
    set(Context, ZSTD_c_compressionLevel, Levels[Round % 4]);
    size_t Written = ZSTD_compress2(Context, Output, Capacity, Input, Size);
    REQUIRE(!ZSTD_isError(Written));
    Checksum = mix(Checksum + hashBytes(Output, Written));
  }
  printChecksum(Checksum);
  ZSTD_freeCCtx(Context);
  free(Output);
  free(Input);
  return 0;
}
