# Users' own kernels: stridewise.clh, programs and launches.
if(NOT STRIDEWISE_HAS_OPENCL)
  return()
endif()
include(${PROJECT_SOURCE_DIR}/cmake/string_literals.cmake)

add_google_tests(stridewise_opencl_launch_tests
  opencl/arguments_test.cpp opencl/complex_test.cpp opencl/cursor_test.cpp opencl/launch_test.cpp
  opencl/program_test.cpp)
stridewise_string_literals(stridewise_opencl_launch_tests
  opencl/complex.cl opencl/cursor.cl opencl/launch.cl)
target_compile_definitions(stridewise_opencl_launch_tests PRIVATE
  STRIDEWISE_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")
target_include_directories(stridewise_opencl_launch_tests SYSTEM PRIVATE
  ${STRIDEWISE_OPENCL_INCLUDE_DIR})
