# Built only on request, and run only where there is a GPU: see docs/numerics.md.
add_executable(probe assemble.cpp kernel.cpp probe.cpp)
target_link_directories(probe PRIVATE ${MARGAY_CUDA_INCLUDE}/../lib ${MARGAY_CUDA_INCLUDE}/../lib64)
target_link_libraries(probe PRIVATE numerics_h100 margay_cuda_headers cudart_static ${CMAKE_DL_LIBS} rt)
