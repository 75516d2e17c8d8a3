enable_language(ASM)

# margay_guest_library(target SOURCES file... EXPORTS pattern... [VERSION name])
# A library that is loaded into the user's program. It exports only what is listed, and keeps its
# C++ runtime to itself, so that it neither needs nor meets the program's, operator new included.
function(margay_guest_library target)
  cmake_parse_arguments(ARG "" "VERSION" "SOURCES;EXPORTS" ${ARGN})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${ARG_VERSION} { global: ${ARG_EXPORTS}; local: *; };\n")
  add_library(${target} SHARED ${ARG_SOURCES})
  margay_include_own_folder(${target})
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script})
  target_link_options(${target} PRIVATE -static-libstdc++
                      LINKER:--version-script=${script},-Bsymbolic,--gc-sections,--as-needed,-z,defs)

  # gdb gets a copy without symbols, or `break store` would also mean margay's own functions.
  set(stripped ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/stripped)
  file(MAKE_DIRECTORY ${stripped})
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
                     COMMAND ${CMAKE_STRIP} -o ${stripped}/$<TARGET_FILE_NAME:${target}>
                             $<TARGET_FILE:${target}>)
endfunction()

foreach(major 12 13)
  margay_guest_library(shim_${major} SOURCES shim/bind.cpp shim/trampolines.S
                       EXPORTS cuda* __cuda* VERSION libcudart.so.${major})
  set_target_properties(shim_${major} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${major})
  target_compile_definitions(shim_${major} PRIVATE MARGAY_CUDA_MAJOR=${major})
  target_link_libraries(shim_${major} PRIVATE margay_support)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS redirect/*.cpp)
margay_guest_library(margay_redirect SOURCES ${sources} EXPORTS la_*)
set_target_properties(margay_redirect PROPERTIES CXX_VISIBILITY_PRESET default)
target_link_libraries(margay_redirect PRIVATE margay_binary)

foreach(target shim_12 shim_13 margay_redirect)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
  target_link_options(${target} PRIVATE -static-libgcc)
endforeach()

margay_guest_library(emulator SOURCES startup.cpp private_fmt.cpp EXPORTS cuda* __cuda*)
set_target_properties(emulator PROPERTIES OUTPUT_NAME margay)
target_link_libraries(emulator PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,margay_api> margay_checks
                                       margay_compare margay_console margay_gdb margay_trace)
