find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# margay_unit_test([library...]): tests/unit/<layer> becomes the program <layer>_test.
function(margay_unit_test)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME layer)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${layer}_test EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${layer}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${layer}_test PRIVATE -O0) # Test macros are slow to optimise.
  target_compile_definitions(${layer}_test PRIVATE MARGAY_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${layer}_test PRIVATE margay_${layer} GTest::gtest_main GTest::gmock
                                              rapidcheck ${ARGN})
  add_dependencies(unit_tests ${layer}_test)
  add_test(NAME ${layer} COMMAND ${layer}_test)
  set_tests_properties(${layer} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

add_custom_target(unit_tests)
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
