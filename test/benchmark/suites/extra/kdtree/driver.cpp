// The main thread builds a tree of random points, and the others only read it.
#include <array>
#include <nanoflann.hpp>
#include <numeric>

#include "driver.h"

constexpr int Dimensions = 3;
constexpr int Neighbours = 8;

using Point = std::array<float, Dimensions>;

struct Cloud {
  std::vector<Point> Points;

  size_t kdtree_get_point_count() const { return Points.size(); }
  float kdtree_get_pt(size_t Index, size_t Axis) const {
    return Points[Index][Axis];
  }
  template <typename Box> bool kdtree_get_bbox(Box &) const { return false; }
};

using Tree = nanoflann::KDTreeSingleIndexAdaptor<
    nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, Dimensions, uint32_t>;

static Point randomPoint(uint64_t *Random) {
  Point Result;
  for (float &Coordinate : Result)
    Coordinate = static_cast<float>(nextRandom(Random) % 2048);
  return Result;
}

int main(int argc, char **argv) {
  const int Threads = intArgument(argc, argv, 1);
  const int Queries = intArgument(argc, argv, 3);
  Cloud Data{std::vector<Point>(intArgument(argc, argv, 2))};
  uint64_t Seed = Threads;
  for (Point &Each : Data.Points)
    Each = randomPoint(&Seed);
  const Tree Index(Dimensions, Data);

  std::vector<uint64_t> Sums(Threads);
  runThreads(Threads, [&](int Id) {
    uint64_t Random = Id, Sum = 0;
    for (int I = 0; I < Queries; I++) {
      uint32_t Nearest[Neighbours];
      float Distances[Neighbours];
      REQUIRE(Index.knnSearch(randomPoint(&Random).data(), Neighbours, Nearest,
                              Distances) == Neighbours);
      Sum += hashBytes(Nearest, sizeof Nearest);
    }
    Sums[Id] = Sum;
  });
  printChecksum(std::accumulate(Sums.begin(), Sums.end(), uint64_t{0}));
}
