#include "detect/History.h"

#include "detect/Heat.h"

#include <numeric>

namespace racewindow {

/// What a run of ChunkWords log words mentions.
struct ChunkIndex {
  static constexpr unsigned FilterBits = 512;

  uint64_t End;   ///< The position after the chunk, once it is indexed.
  Time StartTime; ///< 0 if the time does not change within the chunk.
  Mask Pages[FilterBits / 64];

  static unsigned bitOf(Address At) {
    return static_cast<uint32_t>(At >> PageShift) * 0x9e3779b1U >> 23;
  }
  bool mayMention(Address At) const {
    const unsigned Bit = bitOf(At);
    return (Pages[Bit / 64] >> ((Bit % 8 * 8) + (Bit / 8 % 8))) & 1;
  }
};

namespace {

constexpr uint64_t ChunkWords = 256;

constexpr bool isKindTag(uint64_t Tag) {
  return Tag >= FirstKindTag && Tag < FirstSizeTag;
}
constexpr bool isSizeTag(uint64_t Tag) {
  return Tag >= FirstSizeTag && Tag < FirstSiteTag;
}
constexpr bool isAccessTag(uint64_t Tag) {
  return Tag >= FirstSiteTag || isKindTag(Tag);
}

class Search {
public:
  Search(const HistoryQuery &What,
         bool (*Visitor)(void *, const LoggedAccess &), void *VisitorContext)
      : Query(What), Home(slotAt(What.Of)), Log(*Home.Log), Visit(Visitor),
        Context(VisitorContext) {}

  void run() {
    // The owner logs a change of time before it makes it, and logs no access
    // between the two. So this pair is right for every access.
    uint64_t End = 0;
    do {
      Now = loadShared(Log.Time);
      End = endOf(Log);
    } while (Now != loadShared(Log.Time));

    const uint64_t Oldest = std::max(Query.Since, oldestPosition(Log, End));
    const uint64_t Step = std::min(ChunkWords, uint64_t{Log.RingWords});
    for (bool IsRecent = true; End > Oldest && Now > Query.After;
         IsRecent = false) {
      if (!IsRecent && Step == ChunkWords)
        End = skipChunks(Oldest, End);
      const uint64_t Begin = std::max(Oldest, (End - 1) & ~(Step - 1));
      if (End == Oldest || Now <= Query.After || !readWords(Begin, End))
        return;
      End = Begin;
    }
  }

private:
  /// Goes back from \p End over the whole chunks that cannot mention the page.
  uint64_t skipChunks(uint64_t Oldest, uint64_t End) {
    const Guard Hold(Home.IndexLock);
    const size_t Count = uint64_t{Log.RingWords} / ChunkWords;
    if (!Home.Index)
      Home.Index =
          static_cast<ChunkIndex *>(mapMemory(Count * sizeof(ChunkIndex)));
    for (; End - Oldest >= ChunkWords && Now > Query.After; End -= ChunkWords) {
      ChunkIndex &Chunk = Home.Index[(End / ChunkWords) & (Count - 1)];
      if (Chunk.End != End)
        index(Chunk, End);
      if (Chunk.mayMention(Query.PageBase) || Chunk.mayMention(lowestSite()))
        break;
      if (Chunk.StartTime)
        Now = Chunk.StartTime;
    }
    return End;
  }

  // Bytes stand in for the filter's bits, which would make each word wait for
  // the one before. Words that are no accesses only add false mentions.
  void index(ChunkIndex &Chunk, uint64_t End) {
    uint64_t Flags[ChunkIndex::FilterBits / 8];
    for (uint64_t &Eight : Flags)
      Eight = 0;
    auto *IsMentioned = reinterpret_cast<uint8_t *>(Flags);
    Chunk = {End, 0, {}};
    const uint64_t *Words = &wordAt(Log, End - ChunkWords);
    const uint64_t *Older = &wordAt(Log, End - (2 * ChunkWords));
#pragma clang loop unroll_count(8)
    for (size_t I = ChunkWords; I--;) {
      if (I % 8 == 0)
        __builtin_prefetch(&Older[I]);
      const uint64_t Word = loadShared(Words[I]);
      const Address At = payloadOf(Word);
      if (tagOf(Word) == TimeTag) [[unlikely]]
        Chunk.StartTime = At;
      IsMentioned[ChunkIndex::bitOf(At)] = 1;
    }
    for (size_t I = 0; I < std::size(Chunk.Pages); ++I) {
      Mask Packed = 0;
      for (unsigned Bit = 0; Bit < 8; ++Bit)
        Packed |= Flags[(8 * I) + Bit] << Bit;
      Chunk.Pages[I] = Packed;
    }
  }

  /// No site that starts below this reaches the bytes asked for.
  Address lowestSite() const {
    return Query.PageBase + Query.Bytes.Begin - (abi::MaxSiteSpan - 1);
  }

  bool readWords(uint64_t Begin, uint64_t End) {
    // An access by a call may start anywhere before the bytes in their page.
    const uint64_t Lowest = logWord(std::min(lowestSite(), Query.PageBase), 0);
    const uint64_t Width =
        logWord(Query.PageBase + Query.Bytes.End, 0) - Lowest;
    const uint64_t *Words = &wordAt(Log, Begin);
    ThisHost.Current->Home->WordsSearched += End - Begin;
    for (size_t I = 0; I < End - Begin; I += 8)
      __builtin_prefetch(&Words[I]);
    for (size_t I = End - Begin; I--;) {
      const uint64_t Word = loadShared(Words[I]);
      if (tagOf(Word) == TimeTag) [[unlikely]] {
        Now = payloadOf(Word);
        if (Now <= Query.After)
          return false;
      } else if (Word - Lowest < Width) [[unlikely]] {
        if (!isNeedless(Word) && !decode(Begin + I, Word))
          return false;
      }
    }
    return true;
  }

  /// A site's word is the whole of its accesses, so one that has been visited
  /// stands for its older copies.
  bool isNeedless(uint64_t Word) {
    return tagOf(Word) >= FirstSiteTag &&
           (payloadOf(Word) < lowestSite() ||
            (Now <= Query.Newest &&
             std::exchange(Visited[scatter(Word) >> 58], Word) == Word));
  }

  // A single word that the owner has lapped is still an access that ran, with
  // a time that is at worst too early. A lapped pair may be torn.
  [[gnu::noinline]] bool decode(uint64_t Position, uint64_t Word) {
    // A log that is being discarded may have lost its changes of time first.
    if (Position < loadShared(Home.DiscardedAt))
      return false;
    const uint64_t Tag = tagOf(Word);
    const Address At = payloadOf(Word);
    if (isKindTag(Tag)) {
      const uint64_t First = loadShared(wordAt(Log, Position - 1));
      if (Position <= oldestPosition(Log) || !isSizeTag(tagOf(First)))
        return false;
      return offer(Position, payloadOf(First), At,
                   tagOf(First) - FirstSizeTag + 1,
                   AccessKind(Tag - FirstKindTag));
    }
    const std::span<const SiteAccess> Members = HotSites[Tag];
    return std::all_of(Members.rbegin(), Members.rend(),
                       [&](const SiteAccess &Member) {
                         return offer(Position, Member.Site, At + Member.Offset,
                                      Member.Size, Member.Kind);
                       });
  }

  bool offer(uint64_t Position, Pc Site, Address At, size_t Size,
             AccessKind Kind) {
    const Address From = std::max(At, Query.PageBase);
    const Address To = std::min(At + Size, Query.PageBase + PageSize);
    return From >= To || !Extent::of(From, To - From).overlaps(Query.Bytes) ||
           Visit(Context, {Position, Now, Site, Extent::of(From, To - From),
                           static_cast<uint16_t>(Size), Kind});
  }

  const HistoryQuery &Query;
  Slot &Home;
  FastState &Log;
  bool (*Visit)(void *, const LoggedAccess &);
  void *Context;
  Time Now = 0;
  uint64_t Visited[64] = {};
};

} // namespace

void searchHistory(const HistoryQuery &Query,
                   bool (*Visit)(void *, const LoggedAccess &), void *Context) {
  Search(Query, Visit, Context).run();
}

Usage estimateUsage(SlotId By, Address PageBase, uint64_t Since) {
  constexpr uint64_t SampleWords = 128;
  constexpr unsigned ThoroughUses = 24;
  FastState &Log = *slotAt(By).Log;
  const uint64_t End = endOf(Log);
  const auto UsesFrom = [&](uint64_t Begin) {
    unsigned Uses = 0;
    for (uint64_t At = Begin; At < std::min(End, Begin + SampleWords); ++At) {
      const uint64_t Word = loadShared(wordAt(Log, At));
      if (pageBase(payloadOf(Word)) != PageBase || !isAccessTag(tagOf(Word)))
        continue;
      const uint64_t Before = tagOf(loadShared(wordAt(Log, At - 1)));
      const bool HasSize = isKindTag(tagOf(Word)) && isSizeTag(Before);
      Uses += 1 + (HasSize ? (Before - FirstSizeTag) / BlockSize : 0);
    }
    return Uses;
  };
  const uint64_t Begin = std::max(Since, oldestPosition(Log, End));
  return {Begin > Since || UsesFrom(Begin) >= ThoroughUses,
          UsesFrom(std::midpoint(Begin, End)) * (End - Since) / SampleWords};
}

} // namespace racewindow
