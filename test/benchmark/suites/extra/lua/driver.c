// Each thread runs the same script, with its own seed, on a state of its own.
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>

#include "driver.h"

enum { MaxThreads = 64 };

static const char *Script;
static int Rounds;

static void *work(void *Seed) {
  lua_State *State = luaL_newstate();
  luaL_openlibs(State);
  REQUIRE(luaL_loadfile(State, Script) == LUA_OK);
  lua_pushinteger(State, (intptr_t)Seed);
  lua_pushinteger(State, Rounds);
  REQUIRE(lua_pcall(State, 2, 1, 0) == LUA_OK);
  const intptr_t Result = lua_tointeger(State, -1);
  lua_close(State);
  return (void *)Result;
}

int main(int argc, char **argv) {
  const int Threads = intArgument(argc, argv, 2);
  Rounds = intArgument(argc, argv, 3);
  Script = argv[1];
  REQUIRE(Threads <= MaxThreads);
  pthread_t Workers[MaxThreads];
  for (intptr_t Id = 0; Id < Threads; Id++)
    REQUIRE(pthread_create(&Workers[Id], NULL, work, (void *)Id) == 0);
  uint64_t Checksum = 0;
  for (int Id = 0; Id < Threads; Id++) {
    void *Result;
    pthread_join(Workers[Id], &Result);
    Checksum += mix((uintptr_t)Result);
  }
  printChecksum(Checksum);
  return 0;
}
