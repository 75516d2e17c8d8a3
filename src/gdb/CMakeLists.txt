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
