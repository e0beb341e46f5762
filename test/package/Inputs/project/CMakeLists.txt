# A project that uses RaceWindow. Its account has a race unless FIXED is on.
cmake_minimum_required(VERSION 3.21)
project(Bank C)

if(RACEWINDOW_URL)
  include(FetchContent)
  FetchContent_Declare(RaceWindow GIT_REPOSITORY ${RACEWINDOW_URL} GIT_TAG main)
  FetchContent_MakeAvailable(RaceWindow)
else()
  find_package(RaceWindow 0.1 REQUIRED)
endif()

add_library(account account.c)
target_compile_definitions(account PRIVATE $<$<BOOL:${FIXED}>:FIXED>)
add_executable(bank main.c)
target_link_libraries(bank account RaceWindow::headers)
racewindow_instrument(account bank)

# Not instrumented itself, but it links a library that is.
add_executable(plain-bank main.c)
target_link_libraries(plain-bank account RaceWindow::headers)

enable_testing()
add_test(NAME live COMMAND bank)
add_test(NAME library COMMAND plain-bank)
racewindow_add_explore_test(NAME explored COMMAND bank SCHEDULES 20 SHARDS 2)
