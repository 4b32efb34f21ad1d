# Users' own kernels: stridewise.clh, programs and launches.
if(NOT STRIDEWISE_HAS_OPENCL)
  return()
endif()
include(${PROJECT_SOURCE_DIR}/cmake/text_constants.cmake)

add_google_tests(stridewise_opencl_launch_tests
  opencl/arguments_test.cpp opencl/complex_test.cpp opencl/cursor_test.cpp opencl/launch_test.cpp
  opencl/program_test.cpp)
stridewise_text_constants(stridewise_opencl_launch_tests
  opencl/complex.cl opencl/cursor.cl opencl/launch.cl)
target_include_directories(stridewise_opencl_launch_tests SYSTEM PRIVATE
  ${STRIDEWISE_OPENCL_INCLUDE_DIR})
