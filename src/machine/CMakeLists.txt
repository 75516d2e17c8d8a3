margay_layer(USES ir)
# Lane functions that cannot be vectorised are still correct as loops.
target_compile_options(margay_machine PRIVATE -Wno-pass-failed -Wno-psabi)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(interpreter/atomics.cpp PROPERTIES COMPILE_OPTIONS -mcx16)
endif()
