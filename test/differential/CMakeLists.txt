# The detector alone, with the test in place of the file that reports races.
add_executable(racewindow-differential-tests EXCLUDE_FROM_ALL
  DifferentialTest.cpp Generator.cpp Oracle.cpp Subject.cpp
  $<TARGET_OBJECTS:racewindow-support-layer>
  $<FILTER:$<TARGET_OBJECTS:racewindow-detect-layer>,EXCLUDE,/Races\\.cpp>)
target_include_directories(racewindow-differential-tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(racewindow-differential-tests PRIVATE GTest::gtest_main)
set_target_properties(racewindow-differential-tests PROPERTIES
  OUTPUT_NAME differential-tests RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_test(NAME build-differential
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target racewindow-differential-tests)
add_test(NAME differential COMMAND racewindow-differential-tests --gtest_brief=1
  --gtest_output=xml:${PROJECT_BINARY_DIR}/test/differential.xml)
set_tests_properties(build-differential PROPERTIES FIXTURES_SETUP differential-binary RUN_SERIAL ON)
set_tests_properties(differential PROPERTIES FIXTURES_REQUIRED differential-binary)
