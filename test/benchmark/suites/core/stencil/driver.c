// A five-point Jacobi stencil. Each thread owns a band of rows and reads its
// neighbours' edges. Every few steps the threads also combine their residuals.
#include <pthread.h>

#include "driver.h"

enum { MaxThreads = 64, ResidualInterval = 10 };

static int Threads, Side, Steps;
static double *Grids[2];
static double Residuals[MaxThreads];
static double TotalResidual;
static pthread_barrier_t Barrier;

static void relax(const double *From, double *To, int Width, int FirstRow,
                  int EndRow) {
  for (int Y = FirstRow; Y < EndRow; Y++) {
    for (int X = 1; X < Width - 1; X++) {
      int I = Y * Width + X;
      To[I] = 0.2 * (From[I] + From[I - 1] + From[I + 1] + From[I - Width] +
                     From[I + Width]);
    }
  }
}

static double squaredDistance(const double *A, const double *B, int First,
                              int End) {
  double Sum = 0;
  for (int I = First; I < End; I++)
    Sum += (A[I] - B[I]) * (A[I] - B[I]);
  return Sum;
}

static void *work(void *Argument) {
  int Id = (int)(intptr_t)Argument;
  int FirstRow = 1 + (Side - 2) * Id / Threads;
  int EndRow = 1 + (Side - 2) * (Id + 1) / Threads;
  for (int Step = 0; Step < Steps; Step++) {
    double *From = Grids[Step % 2], *To = Grids[1 - Step % 2];
    relax(From, To, Side, FirstRow, EndRow);
    if (Step % ResidualInterval == 0) {
      Residuals[Id] = squaredDistance(From, To, FirstRow * Side, EndRow * Side);
      pthread_barrier_wait(&Barrier);
      if (Id == 0) {
        for (int Other = 0; Other < Threads; Other++)
          TotalResidual += Residuals[Other];
      }
    }
    pthread_barrier_wait(&Barrier);
  }
  return NULL;
}

int main(int argc, char **argv) {
  Threads = intArgument(argc, argv, 1);
  Side = intArgument(argc, argv, 2);
  Steps = intArgument(argc, argv, 3);
  REQUIRE(Threads <= MaxThreads);
  size_t Bytes = sizeof(double) * Side * Side;
  Grids[0] = malloc(Bytes);
  Grids[1] = malloc(Bytes);
  REQUIRE(Grids[0] && Grids[1]);
  uint64_t Random = 1;
  for (int I = 0; I < Side * Side; I++)
    Grids[0][I] = Grids[1][I] = nextRandom(&Random) % 1000;

  pthread_t Workers[MaxThreads];
  REQUIRE(pthread_barrier_init(&Barrier, NULL, Threads) == 0);
  for (int Id = 0; Id < Threads; Id++) {
    REQUIRE(pthread_create(&Workers[Id], NULL, work, (void *)(intptr_t)Id) ==
            0);
  }
  for (int Id = 0; Id < Threads; Id++)
    pthread_join(Workers[Id], NULL);
  pthread_barrier_destroy(&Barrier);

  printChecksum(hashBytes(Grids[Steps % 2], Bytes) + (uint64_t)TotalResidual);
  free(Grids[0]);
  free(Grids[1]);
  return 0;
}
