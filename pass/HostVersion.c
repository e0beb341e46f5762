// Stops with a clear message when the plugin is loaded by another version of
// LLVM, before any code that depends on LLVM's layout has run.
#include "llvm/Config/llvm-config.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

typedef void VersionGetter(unsigned *Major, unsigned *Minor, unsigned *Patch);

__attribute__((constructor(101))) static void checkHostVersion(void) {
  // LLVM has had this function since version 16.
  VersionGetter *GetVersion =
      (VersionGetter *)dlsym(RTLD_DEFAULT, "LLVMGetVersion");
  unsigned Major = 0;
  if (GetVersion)
    GetVersion(&Major, NULL, NULL);
  if (Major == LLVM_VERSION_MAJOR)
    return;
  char Host[32] = "an older one";
  if (GetVersion)
    snprintf(Host, sizeof Host, "LLVM %u", Major);
  fprintf(stderr,
          "RaceWindow: this plugin was built for LLVM %d but was loaded by %s. "
          "Use clang-%d or racewindow-cc.\n",
          LLVM_VERSION_MAJOR, Host, LLVM_VERSION_MAJOR);
  _exit(2);
}
