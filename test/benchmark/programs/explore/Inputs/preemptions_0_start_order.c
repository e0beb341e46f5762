// WHAT: Four start-up steps each run whole under one lock, and the order cache, log, config, server leaves the server with a stale cache, which needs no preemption at all.
// EXPECT: assertion
// PREEMPTIONS: 0
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int config, cache_built, cache_from, log_open, log_saw_cache, keep_cache;

static void load_config(void) {
  config = 1;
  keep_cache = log_open && log_saw_cache;  // wrongly taken as proof that the cache is current
  if (!keep_cache) cache_built = 0;
}
static void open_log(void) {
  log_open = 1;
  log_saw_cache = cache_built;
}
static void build_cache(void) {
  cache_built = 1;
  cache_from = config;
}
static void start_server(void) {
  if (cache_built) assert(cache_from == config);
}

static void (*const steps[])(void) = {load_config, open_log, build_cache, start_server};

static void *run_step(void *arg) {
  pthread_mutex_lock(&lock);
  steps[(long)arg]();
  pthread_mutex_unlock(&lock);
  return NULL;
}

int main(void) {
  pthread_t t[4];
  for (long i = 0; i < 4; i++) pthread_create(&t[i], NULL, run_step, (void *)i);
  for (int i = 0; i < 4; i++) pthread_join(t[i], NULL);
  return 0;
}
