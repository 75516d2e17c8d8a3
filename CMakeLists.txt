cmake_minimum_required(VERSION 3.25)
project(margay VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/margay)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Contraction would fuse a multiply and an add that the device code keeps apart.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld MARGAY_HAVE_LLD)
if(MARGAY_HAVE_LLD)
  add_link_options(-fuse-ld=lld)
endif()

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

include(cmake/Libraries.cmake)
include(cmake/Layers.cmake)
margay_add_layers()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests/unit)
endif()
