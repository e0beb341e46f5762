# RaceWindow's targets and functions for other CMake projects. docs/integrating.md
# describes them.
if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "RaceWindow needs CMake 3.21 or later")
endif()
cmake_policy(VERSION 3.21...3.25)

# Defines the targets for the tree in `prefix`. Further arguments are the targets
# that build that tree.
function(racewindow_import prefix)
  if(TARGET RaceWindow::racewindow)
    return()
  endif()
  add_executable(RaceWindow::racewindow IMPORTED GLOBAL)
  add_library(RaceWindow::runtime SHARED IMPORTED GLOBAL)
  add_library(RaceWindow::headers INTERFACE IMPORTED GLOBAL)
  set_target_properties(RaceWindow::racewindow PROPERTIES
    IMPORTED_LOCATION ${prefix}/bin/racewindow RACEWINDOW_PREFIX ${prefix})
  set_target_properties(RaceWindow::runtime PROPERTIES
    IMPORTED_LOCATION ${prefix}/lib/libracewindow.so)
  set_target_properties(RaceWindow::headers PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES ${prefix}/include)
  if(ARGN)
    add_dependencies(RaceWindow::runtime ${ARGN})
    add_dependencies(RaceWindow::headers ${ARGN})
  endif()
endfunction()

# racewindow_instrument(TARGET...)
function(racewindow_instrument)
  if(NOT ARGN)
    message(FATAL_ERROR "racewindow_instrument: name at least one target")
  endif()
  get_target_property(prefix RaceWindow::racewindow RACEWINDOW_PREFIX)
  # A launcher gets the compiler as its first argument. This one drops it, so the
  # target is built by the matching clang whatever the project's compiler is.
  set(replace_compiler sh -c [[shift && exec "$0" "$@"]])
  set(c_launcher ${replace_compiler} ${prefix}/bin/racewindow-cc)
  set(cxx_launcher ${replace_compiler} ${prefix}/bin/racewindow-c++)
  foreach(target IN LISTS ARGN)
    if(NOT TARGET ${target})
      message(FATAL_ERROR "racewindow_instrument: there is no target '${target}'")
    endif()
    set_target_properties(${target} PROPERTIES
      C_COMPILER_LAUNCHER "${c_launcher}" CXX_COMPILER_LAUNCHER "${cxx_launcher}"
      C_LINKER_LAUNCHER "${c_launcher}" CXX_LINKER_LAUNCHER "${cxx_launcher}")
    # As properties, because target_link_libraries cannot mix its two signatures.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES RaceWindow::runtime)
    # Whatever links an instrumented library must itself load the runtime first.
    set_property(TARGET ${target} APPEND PROPERTY
      INTERFACE_LINK_LIBRARIES $<BUILD_INTERFACE:RaceWindow::runtime>)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS
      $<BUILD_INTERFACE:-Wl$<COMMA>--undefined=__racewindow_attach>)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-g>)

    if(CMAKE_C_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      # CMake still writes GCC's flags.
      set_target_properties(${target} PROPERTIES
        INTERPROCEDURAL_OPTIMIZATION OFF CXX_SCAN_FOR_MODULES OFF)
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:\
-Wno-unknown-warning-option;-Wno-ignored-optimization-argument>")
    endif()
  endforeach()
endfunction()

# racewindow_add_explore_test(NAME name COMMAND program [arguments...]
#   [STRATEGY name] [SCHEDULES n] [TIME seconds] [SEED n] [SHARDS n]
#   [OPTIONS words...] [WORKING_DIRECTORY folder])
function(racewindow_add_explore_test)
  set(flags STRATEGY SCHEDULES TIME SEED)
  cmake_parse_arguments(PARSE_ARGV 0 arg
    "" "NAME;SHARDS;WORKING_DIRECTORY;${flags}" "COMMAND;OPTIONS")
  set(stray ${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES})
  if(stray OR NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND)
    message(FATAL_ERROR "racewindow_add_explore_test: expected NAME name COMMAND program, "
      "and a value after each keyword; got: ${ARGV}")
  endif()
  if(NOT DEFINED arg_SHARDS)
    set(arg_SHARDS 1)
  elseif(NOT arg_SHARDS MATCHES "^[1-9][0-9]*$")
    message(FATAL_ERROR "racewindow_add_explore_test: SHARDS '${arg_SHARDS}' is not 1 or more")
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endif()

  foreach(flag IN LISTS flags)
    if(DEFINED arg_${flag})
      string(TOLOWER --${flag} option)
      list(APPEND arg_OPTIONS ${option} ${arg_${flag}})
    endif()
  endforeach()
  list(POP_FRONT arg_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()

  foreach(shard RANGE 1 ${arg_SHARDS})
    set(name ${arg_NAME})
    set(options ${arg_OPTIONS})
    if(arg_SHARDS GREATER 1)
      string(APPEND name .${shard})
      list(APPEND options --shard ${shard}/${arg_SHARDS})
    endif()
    string(REPLACE / _ file ${name}.schedule)
    add_test(NAME ${name} WORKING_DIRECTORY ${arg_WORKING_DIRECTORY}
      COMMAND RaceWindow::racewindow explore ${options}
        --out ${CMAKE_CURRENT_BINARY_DIR}/${file} -- ${program} ${arg_COMMAND})
    set_tests_properties(${name} PROPERTIES LABELS racewindow)
  endforeach()
endfunction()
