# What other projects use to find RaceWindow, in the build tree as in an
# installed one, and the packages that `cpack` makes.
include(CMakePackageConfigHelpers)

function(ship source folder)
  get_filename_component(name ${source} NAME)
  string(REGEX REPLACE "\\.in$" "" name ${name})
  configure_file(tools/package/${source} ${folder}/${name} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

ship(RaceWindow.cmake lib/cmake/RaceWindow)
ship(RaceWindowConfig.cmake lib/cmake/RaceWindow)
ship(racewindow.pc.in lib/pkgconfig)
ship(lit.cfg.py share/racewindow)

set(version_file ${PROJECT_BINARY_DIR}/lib/cmake/RaceWindow/RaceWindowConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMinorVersion)
install(FILES ${version_file} DESTINATION lib/cmake/RaceWindow)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/racewindow)
install(DIRECTORY docs DESTINATION share/doc/racewindow)

set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME racewindow)
set(CPACK_PACKAGE_FILE_NAME racewindow-${PROJECT_VERSION}-llvm${llvm}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT RaceWindow)
set(CPACK_PACKAGE_VENDOR RaceWindow)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Data race detector and schedule explorer for C and C++")
set(CPACK_PACKAGE_DESCRIPTION "A compiler plugin and runtime that report data races live,
and a scheduler that finds and replays concurrency bugs.")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${llvm}, llvm-${llvm}, libclang-rt-${llvm}-dev")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
