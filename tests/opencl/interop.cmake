# Users' own queues and buffers, and devices unlike those at hand.
if(NOT STRIDEWISE_HAS_OPENCL)
  return()
endif()

add_google_tests(stridewise_opencl_tests
  opencl/devices_test.cpp opencl/view_of_test.cpp opencl/wrap_test.cpp)
target_include_directories(stridewise_opencl_tests SYSTEM PRIVATE ${STRIDEWISE_OPENCL_INCLUDE_DIR})

find_library(STRIDEWISE_OPENCL_LOADER libOpenCL.so.1 DOC "The loader that a test's stand-in wraps")
if(NOT STRIDEWISE_OPENCL_LOADER)
  message(STATUS "Stridewise: there is no OpenCL loader, so the tests with a stand-in are left out")
  return()
endif()

# The stand-in has the real loader's name, so it must depend on that by its path. A dependency is
# recorded by its soname, and this empty library has the path for one.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(real_loader_path SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
set_target_properties(real_loader_path PROPERTIES NO_SONAME ON)
target_link_options(real_loader_path PRIVATE LINKER:-soname,${STRIDEWISE_OPENCL_LOADER})

add_library(stand_in_loader MODULE opencl/stand_in_loader.cpp)
stridewise_own_target(stand_in_loader)
set_target_properties(stand_in_loader PROPERTIES
  OUTPUT_NAME OpenCL SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY stand_in)
target_include_directories(stand_in_loader SYSTEM PRIVATE ${STRIDEWISE_OPENCL_INCLUDE_DIR})
target_link_options(stand_in_loader PRIVATE LINKER:--no-as-needed)
target_link_libraries(stand_in_loader PRIVATE real_loader_path ${CMAKE_DL_LIBS})

add_test_program(stridewise_stand_in_tests opencl/stand_in_test.cpp)
target_include_directories(stridewise_stand_in_tests SYSTEM PRIVATE ${STRIDEWISE_OPENCL_INCLUDE_DIR})
add_dependencies(stridewise_stand_in_tests stand_in_loader)
foreach(pretence no_doubles small_kernels)
  add_test(NAME opencl.${pretence} COMMAND stridewise_stand_in_tests
           --gtest_filter=stand_in.*:${pretence}.*)
  set_tests_properties(opencl.${pretence} PROPERTIES
    ENVIRONMENT STAND_IN=${pretence}
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:stand_in_loader>)
endforeach()
# A cached program would not pass through the stand-in's check.
set_property(TEST opencl.no_doubles APPEND PROPERTY ENVIRONMENT STRIDEWISE_CACHE_DIR=)
# Each size of group that is tried costs a build.
set_property(TEST opencl.small_kernels APPEND PROPERTY ENVIRONMENT POCL_MAX_WORK_GROUP_SIZE=32)
