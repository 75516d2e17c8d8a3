margay_layer(USES device EXCLUDE /generators/)
target_link_libraries(margay_api PRIVATE margay_cuda_headers)

# The names and texts of errors are the toolkit's own, asked of its library as margay is built.
find_library(MARGAY_CUDART_STATIC cudart_static REQUIRED
             HINTS ${MARGAY_CUDA_INCLUDE}/../lib64 ${MARGAY_CUDA_INCLUDE}/../lib)
add_executable(list_errors generators/list_errors.cpp)
set_target_properties(list_errors PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(list_errors PRIVATE margay_cuda_headers ${MARGAY_CUDART_STATIC}
                      Threads::Threads ${CMAKE_DL_LIBS} rt)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/errors.inc COMMAND list_errors > ${generated}/errors.inc
                   DEPENDS list_errors)
target_sources(margay_api PRIVATE ${generated}/errors.inc)
target_include_directories(margay_api PRIVATE ${generated})
