add_executable(racewindow-cc CommandLine.cpp Main.cpp)
target_compile_definitions(racewindow-cc PRIVATE
  RACEWINDOW_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
target_link_libraries(racewindow-cc PRIVATE racewindow-llvm-support)

# The name that it is called by selects clang or clang++.
set(cxx_wrapper $<TARGET_FILE_DIR:racewindow-cc>/racewindow-c++)
add_custom_command(TARGET racewindow-cc POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink racewindow-cc ${cxx_wrapper} VERBATIM)
install(TARGETS racewindow-cc RUNTIME DESTINATION bin)
install(FILES ${cxx_wrapper} DESTINATION bin)
