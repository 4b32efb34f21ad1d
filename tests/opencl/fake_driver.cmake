# Devices unlike those at hand, through fake_loader.cpp.

find_library(STRIDEWISE_OPENCL_LOADER libOpenCL.so.1 DOC "The loader that a test's fake driver wraps")
if(NOT STRIDEWISE_OPENCL_LOADER)
  add_skipped_test(opencl.fake_driver "there is no OpenCL loader")
  return()
endif()

# The fake driver has the real loader's name, so it must depend on that by its path. A dependency is
# recorded by its soname, and this empty library has the path for one.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(real_loader_path SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
set_target_properties(real_loader_path PROPERTIES NO_SONAME ON)
target_link_options(real_loader_path PRIVATE LINKER:-soname,${STRIDEWISE_OPENCL_LOADER})

add_library(fake_loader MODULE fake_driver_failures.cpp fake_loader.cpp)
stridewise_own_target(fake_loader)
set_target_properties(fake_loader PROPERTIES
  OUTPUT_NAME OpenCL SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY fake_driver)
target_link_options(fake_loader PRIVATE LINKER:--no-as-needed)
target_link_libraries(fake_loader PRIVATE real_loader_path ${CMAKE_DL_LIBS})

function(pretend test pretence)
  # A cached program would not pass through the fake driver's checks.
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT FAKE_DRIVER=${pretence} STRIDEWISE_CACHE_DIR=)
  set_property(TEST ${test} PROPERTY ENVIRONMENT_MODIFICATION
               LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:fake_loader>)
endfunction()

function(add_fake_driver_test suite pretence)
  add_test(NAME opencl.${suite}
           COMMAND stridewise_simulated_tests --gtest_filter=fake_driver.*:${suite}.*)
  pretend(opencl.${suite} "${pretence}")
  set_tests_properties(opencl.${suite} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# On a CPU, scans would otherwise run only as plain loops.
add_test(NAME opencl.running_sums_in_groups
         COMMAND stridewise_tests --gtest_filter=rounding.that_holds*/opencl)
pretend(opencl.running_sums_in_groups gpu)
set_tests_properties(opencl.running_sums_in_groups PROPERTIES SKIP_RETURN_CODE 77)

# On a CPU, keys alone would otherwise never take the sample sort.
add_test(NAME opencl.keys_alone_in_fast_memory COMMAND stridewise_tests
  --gtest_filter=scratch.stays_within*/opencl:sort_random.every_pattern_of_uint32/opencl:sort_random.every_pattern_of_int64/opencl)
pretend(opencl.keys_alone_in_fast_memory fast_memory)
set_tests_properties(opencl.keys_alone_in_fast_memory PROPERTIES SKIP_RETURN_CODE 77)

add_fake_driver_test(failures "")
add_fake_driver_test(fast_memory fast_memory)
add_fake_driver_test(narrow_addresses 32_bits,gpu)
add_fake_driver_test(no_doubles no_doubles)
