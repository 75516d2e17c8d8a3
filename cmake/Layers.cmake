# The folders under src/, lowest row first. A folder may use only those on earlier rows.
set(MARGAY_ROWS
    "support"
    "binary numerics report"
    "ir"
    "ptx sass"
    "machine"
    "device"
    "checks trace"
    "debug"
    "console gdb compare"
    "api"
    "inject"
    "cli")

function(margay_add_layers)
  set(MARGAY_LOWER_LAYERS "")
  foreach(row IN LISTS MARGAY_ROWS)
    separate_arguments(row)
    foreach(layer IN LISTS row)
      if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
        add_subdirectory(src/${layer})
      endif()
    endforeach()
    list(APPEND MARGAY_LOWER_LAYERS ${row})
  endforeach()
endfunction()

# Lets `target`, and whatever links to it, include the current folder's headers as "folder/file.h".
function(margay_include_own_folder target)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME layer)
  set(view ${PROJECT_BINARY_DIR}/include/${layer})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${layer} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${view})
endfunction()

# margay_layer([USES layer...] [EXCLUDE regex])
# Builds the current folder as the static library margay_<folder>. Its include path holds only
# itself and the layers that it uses, so an include that points upwards does not compile.
function(margay_layer)
  cmake_parse_arguments(ARG "" "EXCLUDE" "USES" ${ARGN})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(ARG_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${ARG_EXCLUDE})
  endif()
  add_library(margay_${layer} STATIC ${sources})
  margay_include_own_folder(margay_${layer})

  foreach(used IN LISTS ARG_USES)
    if(NOT used IN_LIST MARGAY_LOWER_LAYERS)
      message(FATAL_ERROR "src/${layer} may not use src/${used}, which is not on a lower row")
    endif()
    target_link_libraries(margay_${layer} PUBLIC margay_${used})
  endforeach()
endfunction()
