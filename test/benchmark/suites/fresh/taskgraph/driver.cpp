// Edit distance as a wavefront: a tile of the table is ready when those above
// it and to its left are done.
#include <algorithm>
#include <deque>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <string>
#include <utility>

#include "driver.h"

using tbb::flow::continue_msg;

/// Keeps only the table's advancing edges, and the corner of each tile.
class Alignment {
public:
  Alignment(int Tiles, int Side) : Tiles(Tiles), Side(Side) {}

  void start(uint64_t *Random) {
    const int Length = Tiles * Side;
    for (std::string *Sequence : {&Across, &Down}) {
      Sequence->resize(Length);
      for (char &Base : *Sequence)
        Base = "ACGT"[nextRandom(Random) % 4];
    }
    Above.resize(Length);
    for (int I = 0; I < Length; I++)
      Above[I] = I + 1;
    Left = Above;
    Corners.resize(Tiles);
    for (int Row = 0; Row < Tiles; Row++)
      Corners[Row] = Row * Side;
  }

  void fillTile(int Row, int Column) {
    const int Begin = Column * Side, End = Begin + Side;
    int Corner = std::exchange(Corners[Row], Above[End - 1]);
    for (int Y = Row * Side; Y < (Row + 1) * Side; Y++) {
      int Cell = Left[Y];
      int Diagonal = std::exchange(Corner, Cell);
      for (int X = Begin; X < End; X++) {
        Cell = std::min(
            {Cell + 1, Above[X] + 1, Diagonal + (Across[X] != Down[Y])});
        Diagonal = std::exchange(Above[X], Cell);
      }
      Left[Y] = Cell;
    }
  }

  int distance() const { return Above.back(); }

private:
  int Tiles, Side;
  std::string Across, Down;
  std::vector<int> Above, Left, Corners;
};

static uint64_t alignPairs(int Tiles, int Side, int Pairs) {
  Alignment Table(Tiles, Side);
  tbb::flow::graph Graph;
  std::deque<tbb::flow::continue_node<continue_msg>> Nodes;
  for (int Row = 0; Row < Tiles; Row++)
    for (int Column = 0; Column < Tiles; Column++) {
      const size_t Index = Nodes.size();
      Nodes.emplace_back(Graph, [&Table, Row, Column](continue_msg) {
        Table.fillTile(Row, Column);
      });
      if (Row > 0)
        make_edge(Nodes[Index - Tiles], Nodes[Index]);
      if (Column > 0)
        make_edge(Nodes[Index - 1], Nodes[Index]);
    }
  uint64_t Random = 0, Checksum = 0;
  for (int Pair = 0; Pair < Pairs; Pair++) {
    Table.start(&Random);
    Nodes.front().try_put(continue_msg());
    Graph.wait_for_all();
    Checksum = mix(Checksum + Table.distance());
  }
  return Checksum;
}

int main(int argc, char **argv) {
  const int Threads = intArgument(argc, argv, 1);
  const tbb::global_control Limit(tbb::global_control::max_allowed_parallelism,
                                  Threads);
  printChecksum(tbb::task_arena(Threads).execute([&] {
    return alignPairs(intArgument(argc, argv, 2), intArgument(argc, argv, 3),
                      intArgument(argc, argv, 4));
  }));
}
