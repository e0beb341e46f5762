/* Properties for RaceWindow to check, for C and C++. In a build without
 * RaceWindow these calls compile to nothing and need no library. */
#ifndef RACEWINDOW_H
#define RACEWINDOW_H

#include <stddef.h>

/* NOLINTBEGIN: this is C. */
#ifdef __cplusplus
extern "C" {
#endif

struct racewindow_test {
  const char *name;
  void (*run)(void);
};

#define RACEWINDOW_HOOK __attribute__((weak, visibility("default")))
RACEWINDOW_HOOK void __racewindow_region_enter(const char *name);
RACEWINDOW_HOOK void __racewindow_region_exit(const char *name);
RACEWINDOW_HOOK void __racewindow_progress(void);
RACEWINDOW_HOOK void __racewindow_invariant(const char *name,
                                            int (*holds)(void *context),
                                            void *context);
RACEWINDOW_HOOK int __racewindow_run_tests(const struct racewindow_test *tests,
                                           size_t count);
#undef RACEWINDOW_HOOK

/* RaceWindow's pass makes this return 1. */
static __inline__ int __racewindow_is_instrumented(void) { return 0; }

#if defined(__clang__)
#define RACEWINDOW_IS_ON() __racewindow_is_instrumented()
#define RACEWINDOW_CALL                                                        \
  static __inline__ __attribute__((always_inline, nodebug))
#else
#define RACEWINDOW_IS_ON() 0
#define RACEWINDOW_CALL static __inline__ __attribute__((always_inline))
#endif

/* Two threads inside regions of the same name are a mutual exclusion violation,
 * in a live run too. The calls order nothing. */
RACEWINDOW_CALL void racewindow_region_enter(const char *name) {
  if (RACEWINDOW_IS_ON())
    __racewindow_region_enter(name);
}

RACEWINDOW_CALL void racewindow_region_exit(const char *name) {
  if (RACEWINDOW_IS_ON())
    __racewindow_region_exit(name);
}

/* Under `racewindow explore`, holds(context) is tested at every scheduling
 * point, and 0 is an invariant violation. It must only read, and take no lock.
 * Testing ends when the program exits, when the context is freed, or when this
 * is called again with the same name and a null `holds`. */
RACEWINDOW_CALL void racewindow_invariant(const char *name,
                                          int (*holds)(void *context),
                                          void *context) {
  if (RACEWINDOW_IS_ON())
    __racewindow_invariant(name, holds, context);
}

/* This thread did useful work, so it is not starving. Entering a region counts
 * too. */
RACEWINDOW_CALL void racewindow_progress(void) {
  if (RACEWINDOW_IS_ON())
    __racewindow_progress();
}

/* Runs the tests one after another. Under `racewindow explore`, each schedule
 * instead runs one of them, or two different ones at once. */
RACEWINDOW_CALL void racewindow_run_tests(const struct racewindow_test *tests,
                                          size_t count) {
  size_t i;
  if (RACEWINDOW_IS_ON() && __racewindow_run_tests(tests, count))
    return;
  for (i = 0; i < count; ++i)
    tests[i].run();
}

#undef RACEWINDOW_IS_ON
#undef RACEWINDOW_CALL

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
