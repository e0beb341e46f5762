get_filename_component(RaceWindow_PREFIX ${CMAKE_CURRENT_LIST_DIR} REALPATH)
get_filename_component(RaceWindow_PREFIX ${RaceWindow_PREFIX}/../../.. ABSOLUTE)
include(${CMAKE_CURRENT_LIST_DIR}/RaceWindow.cmake)
racewindow_import(${RaceWindow_PREFIX})
