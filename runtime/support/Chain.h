// Interned lists of words, each named by a small number. Lists share their
// tails, so extending one by a word costs one lookup.
#ifndef RACEWINDOW_SUPPORT_CHAIN_H
#define RACEWINDOW_SUPPORT_CHAIN_H

#include "support/Vector.h"

namespace racewindow {

using ChainId = uint32_t;
constexpr unsigned ChainIdBits = 22;

constexpr ChainId EmptyChain = 0;

/// A tail that is no longer known.
constexpr ChainId LostChain = 1;

/// Program counters, innermost first.
using StackId = ChainId;

/// Held locks, newest first: an address, plus SharedLockBit for a read lock.
using LockSetId = ChainId;
constexpr uint64_t SharedLockBit = uint64_t{1} << 63;

/// The list of \p Word followed by \p Tail. Thread-safe. As the ids run out,
/// new lists lose their tails.
ChainId extendChain(ChainId Tail, uint64_t Word);

/// Neither takes EmptyChain or LostChain.
uint64_t chainHead(ChainId Chain);
ChainId chainTail(ChainId Chain);

/// Appends the words, head first, and returns whether they are all known.
bool expandChain(ChainId Chain, Vector<uint64_t> &Words);

} // namespace racewindow

#endif
