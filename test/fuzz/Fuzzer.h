#ifndef RACEWINDOW_TEST_FUZZ_FUZZER_H
#define RACEWINDOW_TEST_FUZZ_FUZZER_H

#include <cstdint>
#include <cstdlib>
#include <string_view>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size);

inline std::string_view textOf(const uint8_t *Data, size_t Size) {
  return {reinterpret_cast<const char *>(Data), Size};
}

/// Unlike assert, this stays in a release build.
inline void require(bool Holds) {
  if (!Holds)
    std::abort();
}

#endif
