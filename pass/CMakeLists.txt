set(launcher ${CMAKE_CURRENT_BINARY_DIR}/LaunchProgram.bc)
add_custom_command(OUTPUT ${launcher}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang -c -emit-llvm -Oz -fPIC -ffreestanding
          -fno-stack-protector -Wall -Wextra
          ${CMAKE_CURRENT_SOURCE_DIR}/start/LaunchProgram.c -o ${launcher}
  DEPENDS start/LaunchProgram.c VERBATIM)

# LLVM's symbols come from the clang or opt that loads the plugin.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(RaceWindow MODULE HostVersion.c ${sources})
target_include_directories(RaceWindow PRIVATE . ../runtime)
target_include_directories(RaceWindow SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(RaceWindow PRIVATE
  _GNU_SOURCE RACEWINDOW_VERSION="${PROJECT_VERSION}")
target_compile_options(RaceWindow PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>" $<$<CONFIG:Release>:-O1>)
set_source_files_properties(start/Launcher.cpp PROPERTIES
  OBJECT_DEPENDS ${launcher} COMPILE_DEFINITIONS RACEWINDOW_LAUNCHER_BITCODE="${launcher}")

# Most of the time to compile a file goes into LLVM's headers.
set_target_properties(RaceWindow PROPERTIES
  PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
install(TARGETS RaceWindow LIBRARY DESTINATION lib)
