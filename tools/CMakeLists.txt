# LLVM's Support library alone, by its file. libLLVM.so, and the solver and
# compressors that the LLVMSupport target names, take longer to load than most
# commands take to run.
add_library(racewindow-llvm-support INTERFACE)
target_include_directories(racewindow-llvm-support SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(racewindow-llvm-support INTERFACE
  $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
target_link_options(racewindow-llvm-support INTERFACE LINKER:--gc-sections)
target_compile_definitions(racewindow-llvm-support INTERFACE
  RACEWINDOW_VERSION="${PROJECT_VERSION}")
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(racewindow-llvm-support INTERFACE -fno-rtti)
endif()

add_subdirectory(racewindow)
add_subdirectory(cc)
