#ifndef ATTRIBUTE
#define ATTRIBUTE
#endif

int Shared;

ATTRIBUTE void touch(void) { ++Shared; }
