# For FetchContent and add_subdirectory. RaceWindow is built as a project of its
# own, so that it gets its own compiler and optimization and none of the outer
# project's flags, sanitizers among them.
include(ExternalProject)

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/tree)
set(clean_environment ${CMAKE_COMMAND} -E env --unset=CC --unset=CXX --unset=CFLAGS
  --unset=CXXFLAGS --unset=LDFLAGS --unset=CMAKE_BUILD_TYPE --unset=CMAKE_TOOLCHAIN_FILE)
# Ninja uses every core without being asked.
find_program(RACEWINDOW_NINJA NAMES ninja ninja-build)
if(RACEWINDOW_NINJA)
  set(settings -G Ninja -DCMAKE_MAKE_PROGRAM=${RACEWINDOW_NINJA})
else()
  set(settings -G "Unix Makefiles")
endif()
set(RACEWINDOW_LLVM_DIR "" CACHE PATH "The CMake folder of the LLVM to build RaceWindow for")
if(RACEWINDOW_LLVM_DIR)
  list(APPEND settings -DLLVM_DIR=${RACEWINDOW_LLVM_DIR})
endif()

ExternalProject_Add(racewindow-build
  SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}
  BINARY_DIR ${prefix}
  CONFIGURE_COMMAND ${clean_environment}
    ${CMAKE_COMMAND} -S <SOURCE_DIR> -B <BINARY_DIR> --log-level=WARNING ${settings}
  BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR>
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${prefix}/lib/libracewindow.so
  INSTALL_COMMAND "")

# An imported target's include folder has to exist before the build.
file(MAKE_DIRECTORY ${prefix}/include)
include(${CMAKE_CURRENT_LIST_DIR}/../package/RaceWindow.cmake)
racewindow_import(${prefix} racewindow-build)
