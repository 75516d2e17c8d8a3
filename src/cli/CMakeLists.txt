margay_layer(USES support binary report device gdb EXCLUDE "/main\\.cpp$")
set_source_files_properties(main.cpp doctor.cpp PROPERTIES
                            COMPILE_DEFINITIONS MARGAY_VERSION="${PROJECT_VERSION}")

add_executable(margay main.cpp)
target_link_libraries(margay PRIVATE margay_cli)
target_link_options(margay PRIVATE LINKER:--gc-sections,--as-needed)
add_dependencies(margay shim_12 shim_13 margay_redirect emulator)
