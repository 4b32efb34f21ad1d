include_guard()

# Lets `target` write `#include "FILE.inc"` to get the text of each FILE as a string literal.
function(stridewise_string_literals target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/literals)
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    cmake_path(GET path FILENAME name)
    file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"literal(@text@)literal\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
