# margay_use_libraries(target name...): links C libraries that ship no CMake package.
function(margay_use_libraries target)
  foreach(name IN LISTS ARGN)
    find_library(MARGAY_LIB_${name} ${name} REQUIRED)
    target_link_libraries(${target} PRIVATE ${MARGAY_LIB_${name}})
  endforeach()
endfunction()

# margay_cuda_headers: the user's toolkit, for its headers alone. Nothing of it is linked.
find_program(MARGAY_NVCC nvcc HINTS ENV CUDA_HOME PATH_SUFFIXES bin REQUIRED)
file(REAL_PATH ${MARGAY_NVCC} nvcc)
cmake_path(GET nvcc PARENT_PATH nvcc_folder)
find_path(MARGAY_CUDA_INCLUDE cuda_runtime_api.h REQUIRED
          HINTS ${nvcc_folder}/../include ${nvcc_folder}/../targets/x86_64-linux/include)
add_library(margay_cuda_headers INTERFACE)
target_include_directories(margay_cuda_headers SYSTEM INTERFACE ${MARGAY_CUDA_INCLUDE})
