include_guard()

# Gives `target` the text of each file, so that `scale.cl` is `extern const char* const scale_cl`.
function(stridewise_text_constants target)
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    cmake_path(GET path FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    file(CONFIGURE OUTPUT ${output} @ONLY
         CONTENT "extern const char* const @name@ = R\"text(@text@)text\";\n")
    target_sources(${target} PRIVATE ${output})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
endfunction()
