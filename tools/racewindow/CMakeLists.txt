file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(racewindow ${sources})
target_include_directories(racewindow PRIVATE . ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(racewindow PRIVATE racewindow-llvm-support racewindow-support-layer)
install(TARGETS racewindow RUNTIME DESTINATION bin)

# LLVM's headers take longer to compile than most of these files do.
file(GLOB explore explore/*.cpp)
file(GLOB search explore/search/*.cpp)
set_source_files_properties(${explore} PROPERTIES UNITY_GROUP explore)
set_source_files_properties(${search} PROPERTIES UNITY_GROUP search)
set_target_properties(racewindow PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
