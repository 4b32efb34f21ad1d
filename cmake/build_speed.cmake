# Two ways to make a build quicker.

# Most of a small file's time goes on the standard library and the views, so a target with many
# files parses those once.
function(stridewise_precompile target)
  foreach(header algorithm array functional map memory optional span string variant vector
                 stridewise/any_view.hpp)
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()

# Compiles the files of `target` in each of the folders as one. They share most of their templates,
# so that halves their time. Their unnamed namespaces then meet, and must not define a name twice.
function(stridewise_compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE files ${folder}/*.cpp)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
