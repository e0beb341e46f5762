# Each folder is a layer, and depends only on the ones before it. The order is
# also the link order, so that an inline function shared with a higher layer
# keeps the copy that leaves the vector registers alone.
set(layers support options report detect window sharing locks schedule intercept start)
set(scalar_layers support detect)
set(interposing_layers intercept start)

add_library(racewindow-runtime SHARED)
foreach(layer ${layers})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp ${layer}/*.S)
  if(NOT sources)
    continue()
  endif()
  set(target racewindow-${layer}-layer)
  add_library(${target} OBJECT ${sources})
  target_include_directories(${target} PUBLIC . include)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti -fno-threadsafe-statics>
    -fasynchronous-unwind-tables -fno-stack-protector -fno-plt -U_FORTIFY_SOURCE -g)
  if(layer IN_LIST scalar_layers)
    target_compile_options(${target} PRIVATE -mno-sse -mno-mmx -fno-builtin)
  endif()
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(racewindow-runtime PRIVATE ${target})
  if(NOT layer IN_LIST interposing_layers)
    list(APPEND core_layers ${target})
  endif()
endforeach()

# Its headers take longer to compile than most of its files do.
set_target_properties(racewindow-schedule-layer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

set_source_files_properties(report/Symbolizer.cpp PROPERTIES COMPILE_DEFINITIONS
  RW_BUILD_SYMBOLIZER="${LLVM_TOOLS_BINARY_DIR}/llvm-symbolizer")

# The layers that a program can link without having its calls intercepted.
set(RACEWINDOW_CORE_LAYERS ${core_layers} PARENT_SCOPE)

# See support/Bytes.cpp.
add_library(racewindow-own-bytes INTERFACE)
foreach(function memcpy memmove memset memcmp bcmp memchr strlen)
  target_link_options(racewindow-own-bytes INTERFACE LINKER:--wrap=${function})
endforeach()

# Linking as C proves that the runtime needs only libc.
set_target_properties(racewindow-runtime PROPERTIES OUTPUT_NAME racewindow LINKER_LANGUAGE C)
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
target_link_libraries(racewindow-runtime PRIVATE racewindow-own-bytes)
target_link_options(racewindow-runtime PRIVATE
  -static-libgcc LINKER:-z,defs LINKER:-z,now LINKER:-z,nodelete)
set(versions ${CMAKE_CURRENT_SOURCE_DIR}/intercept/Versions.map)
target_link_options(racewindow-runtime PRIVATE LINKER:--version-script=${versions})
set_target_properties(racewindow-runtime PROPERTIES LINK_DEPENDS ${versions})
install(TARGETS racewindow-runtime LIBRARY DESTINATION lib)

file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
foreach(header ${headers})
  configure_file(${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
  install(FILES ${header} DESTINATION include)
endforeach()
