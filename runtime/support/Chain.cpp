#include "support/Chain.h"

#include "support/SpinLock.h"

namespace racewindow {
namespace {

struct Node {
  uint64_t Word;
  ChainId Tail;
  ChainId NextInBucket;
};

struct Buckets {
  uint32_t Mask;
  ChainId *Heads;
};

constexpr ChainId NodeLimit = ChainId{1} << ChainIdBits;

// Recursion over data can make any number of stacks. The ids above this are
// kept for lists of one word, which the size of the program bounds.
constexpr ChainId FullChainLimit = NodeLimit / 2;

SpinLock InsertLock;
Node *Nodes;
ChainId NodeCount = LostChain + 1;
Buckets *Table;

RW_INLINE ChainId &bucketOf(const Buckets &In, ChainId Tail, uint64_t Word) {
  return In.Heads[(scatter(Word + (uint64_t{Tail} << 40)) >> 32) & In.Mask];
}

// Without the lock this may miss a node while the table grows. Links always
// lead to lower ids, so it ends.
RW_INLINE ChainId find(ChainId Tail, uint64_t Word) {
  const Buckets *Current = loadShared(Table);
  if (!Current) [[unlikely]]
    return EmptyChain;
  ChainId Id = loadShared(bucketOf(*Current, Tail, Word));
  while (Id && (Nodes[Id].Word != Word || Nodes[Id].Tail != Tail))
    Id = loadShared(Nodes[Id].NextInBucket);
  return Id;
}

void link(const Buckets &In, ChainId Id) {
  ChainId &Head = bucketOf(In, Nodes[Id].Tail, Nodes[Id].Word);
  storeShared(Nodes[Id].NextInBucket, Head);
  storeShared(Head, Id);
}

// Readers may still be in the old table, so it is emptied but stays mapped.
void grow() {
  if (!Nodes)
    Nodes = static_cast<Node *>(mapMemory(NodeLimit * sizeof(Node)));
  const uint32_t Size = Table ? 4 * (Table->Mask + 1) : 1024;
  auto *Larger = create<Buckets>(
      Size - 1, static_cast<ChainId *>(mapMemory(Size * sizeof(ChainId))));
  for (ChainId Id = LostChain + 1; Id < NodeCount; ++Id)
    link(*Larger, Id);
  const Buckets *Old = Table;
  storeShared(Table, Larger);
  if (Old)
    discardMemory(Old->Heads, (Old->Mask + 1) * sizeof(ChainId));
}

[[gnu::noinline]] ChainId insert(ChainId Tail, uint64_t Word) {
  if (loadShared(NodeCount) >= FullChainLimit) {
    Tail = LostChain;
    if (const ChainId Id = find(Tail, Word))
      return Id;
  }
  const Guard Hold(InsertLock);
  if (const ChainId Id = find(Tail, Word))
    return Id;
  if (NodeCount == NodeLimit)
    return LostChain;
  if (!Table || 2 * NodeCount > Table->Mask)
    grow();
  const ChainId Id = NodeCount;
  Nodes[Id] = {Word, Tail, EmptyChain};
  link(*Table, Id);
  storeShared(NodeCount, Id + 1);
  return Id;
}

} // namespace

ChainId extendChain(ChainId Tail, uint64_t Word) {
  const ChainId Id = find(Tail, Word);
  return Id ? Id : insert(Tail, Word);
}

uint64_t chainHead(ChainId Chain) { return Nodes[Chain].Word; }

ChainId chainTail(ChainId Chain) { return Nodes[Chain].Tail; }

bool expandChain(ChainId Chain, Vector<uint64_t> &Words) {
  for (; Chain > LostChain; Chain = chainTail(Chain))
    Words.push(chainHead(Chain));
  return Chain == EmptyChain;
}

} // namespace racewindow
