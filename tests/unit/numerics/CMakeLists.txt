# Apart from the tests, so that it is optimised and the hardware probe can share it.
add_library(numerics_h100 STATIC EXCLUDE_FROM_ALL h100/instructions.cpp h100/operands.cpp)
target_include_directories(numerics_h100 PUBLIC .)
target_link_libraries(numerics_h100 PUBLIC margay_numerics)

margay_unit_test(numerics_h100)
margay_use_libraries(numerics_test mpfr)

add_subdirectory(${PROJECT_SOURCE_DIR}/tools/hardware hardware EXCLUDE_FROM_ALL)
