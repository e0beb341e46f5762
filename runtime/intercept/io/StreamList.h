// glibc's list of open streams, which it exports but does not declare.
#ifndef RACEWINDOW_INTERCEPT_IO_STREAMLIST_H
#define RACEWINDOW_INTERCEPT_IO_STREAMLIST_H

#include <cstdio>

extern "C" {
extern FILE *_IO_list_all; // NOLINT(readability-identifier-naming)
void _IO_list_lock();
void _IO_list_unlock();
void _IO_list_resetlock();
}

#endif
