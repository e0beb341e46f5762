# Left out of the default build, which is the product alone. CTest builds it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(racewindow-unit-tests EXCLUDE_FROM_ALL ${sources})
set_target_properties(racewindow-unit-tests PROPERTIES
  OUTPUT_NAME unit-tests RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(racewindow-unit-tests PRIVATE -O1)
target_link_libraries(racewindow-unit-tests PRIVATE
  ${RACEWINDOW_CORE_LAYERS} racewindow-own-bytes GTest::gmock_main)

add_test(NAME build-unit
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target racewindow-unit-tests)
add_test(NAME unit COMMAND racewindow-unit-tests --gtest_brief=1
  --gtest_output=xml:${PROJECT_BINARY_DIR}/test/unit.xml)
set_tests_properties(build-unit PROPERTIES FIXTURES_SETUP unit-binary RUN_SERIAL ON)
set_tests_properties(unit PROPERTIES FIXTURES_REQUIRED unit-binary)
