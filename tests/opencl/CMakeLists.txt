include(${PROJECT_SOURCE_DIR}/cmake/text_constants.cmake)
include_directories(SYSTEM ${STRIDEWISE_OPENCL_INCLUDE_DIR})

add_library(opencl_kernel_tests OBJECT kernels_test.cpp sample_sort_test.cpp)
stridewise_own_target(opencl_kernel_tests)
target_link_libraries(opencl_kernel_tests PUBLIC test_support)

add_google_tests(stridewise_opencl_tests
  arguments_test.cpp complex_test.cpp cursor_test.cpp devices_test.cpp histogram_test.cpp
  huge_test.cpp launch_test.cpp program_test.cpp view_of_test.cpp wrap_test.cpp)
target_link_libraries(stridewise_opencl_tests PRIVATE opencl_kernel_tests)
stridewise_text_constants(stridewise_opencl_tests complex.cl cursor.cl huge.cl launch.cl)

# The presets have PoCL build kernels quickly. This builds the sorts and the segment tree as it does
# for a user.
add_test(NAME opencl.optimised
         COMMAND stridewise_opencl_tests
                 --gtest_filter=opencl_kernels.sort_segments/*:opencl_kernels.reduce_and_scan_segments_*:opencl_sample_sort.takes_any_*)
set_tests_properties(opencl.optimised PROPERTIES
  ENVIRONMENT_MODIFICATION POCL_EXTRA_BUILD_FLAGS=unset: SKIP_RETURN_CODE 77)

# These tests pass only on a device that is set up for them.
add_test_program(stridewise_simulated_tests failures_test.cpp oclgrind_test.cpp fake_driver_test.cpp)
target_link_libraries(stridewise_simulated_tests PRIVATE opencl_kernel_tests)

# Reports a test that this machine cannot run.
function(add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo ${reason})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION .)
endfunction()

include(fake_driver.cmake)
include(oclgrind.cmake)
