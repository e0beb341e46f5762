#include "cases.h"

#include <stdatomic.h>

enum { Count = 2000000, Spread = 65536 };

static atomic_long Word, Words[Spread];

#define ATOMIC(Name, Function, ...)                                            \
  REPEAT("atomic-" Name, Function, Count, __VA_ARGS__)

static void keep(long Value) { HIDE(Value); }

/// So that an acquire has a release to acquire from.
__attribute__((constructor)) static void publish(void) {
  atomic_store(&Word, 0);
}

ATOMIC("load-relaxed", loadRelaxed,
       keep(atomic_load_explicit(&Word, memory_order_relaxed)))
ATOMIC("load-acquire", loadAcquire,
       keep(atomic_load_explicit(&Word, memory_order_acquire)))
ATOMIC("load-seq-cst", loadSeqCst, keep(atomic_load(&Word)))
ATOMIC("store-relaxed", storeRelaxed,
       atomic_store_explicit(&Word, I, memory_order_relaxed))
ATOMIC("store-release", storeRelease,
       atomic_store_explicit(&Word, I, memory_order_release))
ATOMIC("store-seq-cst", storeSeqCst, atomic_store(&Word, I))
ATOMIC("add-relaxed", addRelaxed,
       atomic_fetch_add_explicit(&Word, 1, memory_order_relaxed))
ATOMIC("add-acq-rel", addAcqRel,
       atomic_fetch_add_explicit(&Word, 1, memory_order_acq_rel))
ATOMIC("add-spread", addSpread, atomic_fetch_add(&Words[I % Spread], 1))
ATOMIC("or", setBits, keep(atomic_fetch_or(&Word, I)))
ATOMIC("exchange", exchange, keep(atomic_exchange(&Word, I)))
ATOMIC("cas-success", casSuccess, long Expected = I;
       atomic_compare_exchange_strong(&Word, &Expected, I + 1))
ATOMIC("cas-failure", casFailure, long Expected = -1;
       atomic_compare_exchange_strong(&Word, &Expected, I))
ATOMIC("fence", fence, atomic_thread_fence(memory_order_seq_cst); ESCAPE(&Word))

CASE("atomic-load-2-threads", loadInTwo, Count) {
  return inThreads(2, loadAcquire, Size);
}

CASE("atomic-add-2-threads", addInTwo, Count / 2) {
  return inThreads(2, addAcqRel, Size);
}
