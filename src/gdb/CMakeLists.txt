margay_layer(USES support binary numerics report ir ptx sass machine device debug)
margay_use_libraries(margay_gdb dw elf)
target_compile_options(margay_gdb PRIVATE -ffunction-sections -fdata-sections)

file(GLOB_RECURSE extension CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     python/*.py python/*.gdb)
foreach(file IN LISTS extension)
  set(copy ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${file})
  add_custom_command(OUTPUT ${copy} DEPENDS ${file} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${copy})
  list(APPEND copies ${copy})
endforeach()
add_custom_target(gdb_extension DEPENDS ${copies})
add_dependencies(margay_gdb gdb_extension)

# IDEs want a debugger that takes gdb's arguments and no others.
file(GENERATE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/margay-gdb
     CONTENT "#!/bin/sh\nexec \"$(dirname \"$(readlink -f \"$0\")\")/margay\" gdb -- \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                      WORLD_EXECUTE)

# A cached shadow is good only for the code that made it and that numbered its instructions.
file(GLOB_RECURSE shadow_makers CONFIGURE_DEPENDS shadow/* ../ir/* ../ptx/* ../sass/*)
add_custom_command(
  OUTPUT generated/shadow_makers.inc
  COMMAND ${CMAKE_COMMAND} -E make_directory generated
  COMMAND cat ${shadow_makers} | sha256sum | sed "s/.*/\"&\"/" > generated/shadow_makers.inc
  DEPENDS ${shadow_makers}
  COMMENT "Hashing the code that makes shadows"
  VERBATIM)
target_sources(margay_gdb PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated/shadow_makers.inc)
set_source_files_properties(shadow/shadow.cpp PROPERTIES INCLUDE_DIRECTORIES
                                                         ${CMAKE_CURRENT_BINARY_DIR}/generated)
