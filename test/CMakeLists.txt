# The product builds without any of the test tools. A suite whose tools are
# missing becomes a test that fails and says so.
function(add_missing_suite name what)
  message(STATUS "The ${name} tests need ${what}")
  add_test(NAME ${name} COMMAND sh -c "echo 'The ${name} tests need ${what}'; exit 1")
endfunction()

find_package(Python3 QUIET COMPONENTS Interpreter)
find_file(RACEWINDOW_LIT NAMES lit.py lit NO_DEFAULT_PATH
  PATHS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit)
if(Python3_FOUND AND RACEWINDOW_LIT)
  configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
  configure_file(lit.in ${PROJECT_BINARY_DIR}/lit @ONLY)
  add_test(NAME lit COMMAND ${PROJECT_BINARY_DIR}/lit -sv ${CMAKE_CURRENT_SOURCE_DIR}
    --xunit-xml-output ${CMAKE_CURRENT_BINARY_DIR}/lit.xml)
  set_tests_properties(lit PROPERTIES TIMEOUT 3600)
else()
  add_missing_suite(lit "python3 and llvm-${LLVM_VERSION_MAJOR}-tools")
endif()

find_package(GTest QUIET CONFIG)
if(TARGET GTest::gmock)
  add_subdirectory(unit)
  add_subdirectory(differential)
else()
  add_missing_suite(unit "libgtest-dev and libgmock-dev")
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_subdirectory(fuzz)
endif()
