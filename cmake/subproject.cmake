# Keeps Stridewise and a project that holds it from upsetting each other. Variables and options
# that are set here reach only our own folders.

# Those warnings, and the -Werror, were chosen for the parent's code.
if(NOT STRIDEWISE_WERROR)
  add_compile_options(-w)
endif()
set_directory_properties(PROPERTIES SYSTEM ON)
# The order of NaNs and the errors of sums rest on exact arithmetic.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fno-fast-math>)
# Only some of our files can be compiled as one.
set(CMAKE_UNITY_BUILD OFF)
# Our headers mark no symbol for export.
if(BUILD_SHARED_LIBS)
  set(CMAKE_CXX_VISIBILITY_PRESET default)
  set(CMAKE_CUDA_VISIBILITY_PRESET default)
endif()

# project() has lent our version to a parent that has none.
if(NOT parents_version)
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  message(NOTICE "Stridewise: with no build type the sorts are not optimised, and are slow. "
                 "Pass -DCMAKE_BUILD_TYPE=Release.")
endif()
