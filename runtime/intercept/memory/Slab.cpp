#include "intercept/memory/Slab.h"

#include "detect/Access.h"
#include "intercept/Interceptor.h"

namespace racewindow {

RW_DECLARE_REAL(void *, malloc, size_t);
RW_DECLARE_REAL(void, free, void *);

constinit SpinLock ChunkLock;
Slab **SlabTables[RegionCount];

namespace {

constexpr size_t ChunkSize = (Chunk::SlabCount * SlabSize) + PageSize;

/// The caller holds ChunkLock.
void setSlabAt(Address Base, Slab *New) {
  for (Address At = Base; At < Base + SlabSize; At += PageSize) {
    Slab **&Table = SlabTables[At >> Region::Shift];
    if (!Table)
      storeShared(Table, mapMemory(Region::PageCount * sizeof(Address)));
    storeShared(Table[Region::indexOf(At)], New);
  }
}

void dropRecords(const Slab &Of) {
  deallocate(Of.Records, Of.Capacity * sizeof(SmallRecord));
}

} // namespace

void Slab::format(uint16_t Size) {
  if (Size != BlockSize) {
    dropRecords(*this);
    BlockSize = Size;
    Reciprocal = (UINT32_MAX / Size) + 1;
    Capacity = SlabSize / Size;
    Records =
        static_cast<SmallRecord *>(allocate(Capacity * sizeof(SmallRecord)));
    std::fill_n(Records, Capacity, SmallRecord{});
  }
  for (BlockIndex I = 0; I < Capacity; ++I)
    Records[I].Next = I + 1 < Capacity ? I + 1 : NoBlock;
  Returned = 0;
  ReturnedCount = Capacity;
}

Chunk *createChunk(Heap &Home) {
  void *Memory = RW_REAL(malloc)(ChunkSize);
  if (!Memory)
    return nullptr;
  Chunk *New = create<Chunk>();
  New->Memory = Memory;
  Address Base = roundUp(addressOf(Memory), PageSize);
  const Guard Hold(ChunkLock);
  for (Slab &Each : New->Slabs) {
    Each.Home = &Home;
    Each.Parent = New;
    Each.Base = Base;
    setSlabAt(Base, &Each);
    Base += SlabSize;
  }
  return New;
}

void destroyChunk(Thread &T, Chunk &Unused) {
  {
    const Guard Hold(ChunkLock);
    for (const Slab &Each : Unused.Slabs) {
      setSlabAt(Each.Base, nullptr);
      dropRecords(Each);
    }
  }
  forgetIfMapped(T, addressOf(Unused.Memory), ChunkSize);
  RW_REAL(free)(Unused.Memory);
  destroy(&Unused);
}

void forgetIfMapped(Thread &T, Address Start, size_t Size) {
  constexpr size_t IsMappedFlag = 2;
  if (Start % PageSize == 16 && (pointerTo<size_t>(Start)[-1] & IsMappedFlag))
    forgetMemory(T, Start, Size);
}

} // namespace racewindow
