# Most of a small file's time goes on the standard library and the views, so a target with many
# files parses those once.
function(stridewise_precompile target)
  foreach(header algorithm array functional map memory optional span string variant vector
                 stridewise/any_view.hpp ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()
