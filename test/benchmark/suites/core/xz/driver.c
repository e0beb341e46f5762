// Compresses a file with the threaded xz encoder. The threaded decoder is left
// out on purpose: in xz 5.4.1 it has a true data race, on
// worker_thread.partial_update.
#include <lzma.h>

#include "driver.h"

int main(int argc, char **argv) {
  enum { BlockSize = 256 << 10 };
  int Threads = intArgument(argc, argv, 2);
  int Preset = intArgument(argc, argv, 3);
  size_t Size;
  uint8_t *Input = readFile(argv[1], &Size);
  size_t Capacity = Size + Size / 8 + 4096;
  uint8_t *Output = malloc(Capacity);
  REQUIRE(Output);

  lzma_options_lzma Lzma2;
  REQUIRE(!lzma_lzma_preset(&Lzma2, Preset));
  Lzma2.dict_size = BlockSize;
  lzma_filter Filters[] = {{LZMA_FILTER_LZMA2, &Lzma2},
                           {LZMA_VLI_UNKNOWN, NULL}};
  lzma_mt Options = {.threads = Threads,
                     .block_size = BlockSize,
                     .filters = Filters,
                     .check = LZMA_CHECK_CRC64};
  lzma_stream Stream = LZMA_STREAM_INIT;
  REQUIRE(lzma_stream_encoder_mt(&Stream, &Options) == LZMA_OK);

  Stream.next_in = Input;
  Stream.avail_in = Size;
  Stream.next_out = Output;
  Stream.avail_out = Capacity;
  lzma_ret Status = LZMA_OK;
  while (Status == LZMA_OK)
    Status = lzma_code(&Stream, LZMA_FINISH);
  REQUIRE(Status == LZMA_STREAM_END);

  printChecksum(hashBytes(Output, Stream.total_out));
  lzma_end(&Stream);
  free(Output);
  free(Input);
  return 0;
}
