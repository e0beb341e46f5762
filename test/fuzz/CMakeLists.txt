# libFuzzer targets for the parsers, left out of the default build. They need
# clang's runtime libraries (libclang-rt-N-dev). The target `fuzz` runs each
# for a while, and keeps its corpus. `fuzz-seeds` starts from the seeds alone and
# tries a fixed number of inputs, for CI.
set(RACEWINDOW_FUZZ_SECONDS 30 CACHE STRING "How long the fuzz target runs each fuzzer")
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
set(tool ${PROJECT_SOURCE_DIR}/tools/racewindow)
add_custom_target(fuzz)
add_custom_target(fuzz-seeds)

# Each parser is compiled again here, with coverage and sanitizers.
function(add_fuzzer name seeds)
  set(target fuzz-${name})
  set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_executable(${target} EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${target} PRIVATE ${runtime} ${tool})
  target_compile_options(${target} PRIVATE ${flags} -O1 -g)
  target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(${target} PRIVATE ${flags})
  target_link_libraries(${target} PRIVATE racewindow-llvm-support)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_custom_target(run-${target} USES_TERMINAL
    COMMAND ${CMAKE_COMMAND} -E make_directory corpus/${name}
    COMMAND ${CMAKE_COMMAND} -E copy ${seeds} corpus/${name}
    COMMAND ${target} corpus/${name} -max_total_time=${RACEWINDOW_FUZZ_SECONDS} -timeout=10)
  add_dependencies(fuzz run-${target})

  add_custom_target(seed-${target}
    COMMAND ${CMAKE_COMMAND} -E rm -rf fresh/${name}
    COMMAND ${CMAKE_COMMAND} -E make_directory fresh/${name}
    COMMAND ${CMAKE_COMMAND} -E copy ${seeds} fresh/${name}
    COMMAND ${target} fresh/${name} -seed=1 -runs=5000 -timeout=60 -verbosity=0
      -print_funcs=0)
  add_dependencies(fuzz-seeds seed-${target})
endfunction()

set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/seeds)
add_fuzzer(options ${seeds}/options.txt OptionsFuzzer.cpp CheckedAllocator.cpp
  ${runtime}/options/Parser.cpp ${runtime}/support/File.cpp)
add_fuzzer(suppressions ${seeds}/suppressions.txt SuppressionsFuzzer.cpp CheckedAllocator.cpp
  ${runtime}/report/SuppressionList.cpp)
add_fuzzer(json-writer ${seeds}/options.txt JsonWriterFuzzer.cpp CheckedAllocator.cpp
  ${runtime}/report/JsonWriter.cpp)

file(GLOB report_sources ${tool}/report/*.cpp)
list(FILTER report_sources EXCLUDE REGEX Command.cpp)
add_fuzzer(findings ${PROJECT_SOURCE_DIR}/test/report/Inputs/findings.jsonl FindingsFuzzer.cpp
  ${report_sources})

file(GLOB trace_seeds ${seeds}/traces/*)
file(GLOB trace_sources ${tool}/trace/*.cpp)
list(FILTER trace_sources EXCLUDE REGEX /Trace.cpp)
add_fuzzer(trace "${trace_seeds}" TraceFuzzer.cpp
  CheckedAllocator.cpp ${trace_sources} ${tool}/Command.cpp)

add_fuzzer(schedule ${seeds}/schedule.txt ScheduleFuzzer.cpp
  ${tool}/explore/ScheduleFile.cpp ${tool}/Command.cpp)
