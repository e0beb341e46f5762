// A pool runs two jobs for each photo: one paints it and encodes it as JPEG,
// and a later one, on any worker, makes a PNG thumbnail of that file.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#include <pthread.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

#include "driver.h"

enum { MaxThreads = 64, Channels = 3, Quality = 85 };

struct File {
  unsigned char *Bytes;
  size_t Size;
};

static int Photos, Side;
static struct File *Jpegs, *Thumbnails;
static pthread_barrier_t AllPainted;
static _Atomic int NextToPaint, NextToShrink;

static void append(void *Context, void *Data, int Size) {
  struct File *To = Context;
  To->Bytes = realloc(To->Bytes, To->Size + Size);
  REQUIRE(To->Bytes);
  memcpy(To->Bytes + To->Size, Data, Size);
  To->Size += Size;
}

// Gradients and rings, with some noise.
static void paint(int Photo) {
  unsigned char *Pixels = malloc((size_t)Side * Side * Channels);
  REQUIRE(Pixels);
  uint64_t Random = mix(Photo);
  unsigned char *Next = Pixels;
  for (int Y = 0; Y < Side; Y++)
    for (int X = 0; X < Side; X++) {
      *Next++ = X + Photo * 8;
      *Next++ = (X * X + Y * Y) / (64 + Photo);
      *Next++ = Y / 2 + nextRandom(&Random) % 16;
    }
  REQUIRE(stbi_write_jpg_to_func(append, &Jpegs[Photo], Side, Side, Channels,
                                 Pixels, Quality));
  free(Pixels);
}

static void shrink(int Photo) {
  int Width, Height;
  unsigned char *Pixels = stbi_load_from_memory(
      Jpegs[Photo].Bytes, Jpegs[Photo].Size, &Width, &Height, NULL, Channels);
  REQUIRE(Pixels && Width == Side && Height == Side);
  free(Jpegs[Photo].Bytes);
  const int Half = Side / 2;
  unsigned char *Small = malloc((size_t)Half * Half * Channels);
  REQUIRE(Small && stbir_resize_uint8(Pixels, Side, Side, 0, Small, Half, Half,
                                      0, Channels));
  REQUIRE(stbi_write_png_to_func(append, &Thumbnails[Photo], Half, Half,
                                 Channels, Small, 0));
  free(Small);
  stbi_image_free(Pixels);
}

static void *work(void *Unused) {
  for (int Photo; (Photo = NextToPaint++) < Photos;)
    paint(Photo);
  pthread_barrier_wait(&AllPainted);
  for (int Photo; (Photo = NextToShrink++) < Photos;)
    shrink(Photo);
  return Unused;
}

int main(int argc, char **argv) {
  const int Threads = intArgument(argc, argv, 1);
  Photos = intArgument(argc, argv, 2);
  Side = intArgument(argc, argv, 3);
  Jpegs = calloc(Photos, sizeof *Jpegs);
  Thumbnails = calloc(Photos, sizeof *Thumbnails);
  REQUIRE(Threads <= MaxThreads && Jpegs && Thumbnails);
  pthread_barrier_init(&AllPainted, NULL, Threads);
  pthread_t Workers[MaxThreads];
  for (int Id = 0; Id < Threads; Id++)
    REQUIRE(pthread_create(&Workers[Id], NULL, work, NULL) == 0);
  for (int Id = 0; Id < Threads; Id++)
    pthread_join(Workers[Id], NULL);
  uint64_t Checksum = 0;
  for (int Photo = 0; Photo < Photos; Photo++)
    Checksum += hashBytes(Thumbnails[Photo].Bytes, Thumbnails[Photo].Size);
  printChecksum(Checksum);
  return 0;
}
