# The small tests on a simulator that finds races, stray accesses and divergent barriers.

find_library(STRIDEWISE_OCLGRIND oclgrind-rt-icd PATH_SUFFIXES oclgrind DOC "Oclgrind as a driver")
if(NOT STRIDEWISE_OCLGRIND OR NOT TARGET fake_loader)
  add_skipped_test(oclgrind "there is no Oclgrind, or no OpenCL loader")
  return()
endif()
set(drivers ${CMAKE_CURRENT_BINARY_DIR}/oclgrind/)
file(CONFIGURE OUTPUT ${drivers}oclgrind.icd CONTENT "${STRIDEWISE_OCLGRIND}\n")

set(every_kernel "")
file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/opencl/kernels/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file IN LISTS files)
  file(STRINGS ${file} heads REGEX "^GROUP_KERNEL ")
  string(REGEX MATCHALL "GROUP_KERNEL [a-z_]+" heads "${heads}")
  list(TRANSFORM heads REPLACE "GROUP_KERNEL " "")
  if(NOT heads)
    message(FATAL_ERROR "${file} has no line that starts with GROUP_KERNEL")
  endif()
  list(APPEND every_kernel ${heads})
endforeach()

# The fake driver pretends `name`. The arguments that follow are kernels that the tests must start.
function(add_oclgrind_test name program filter group_size local_bytes)
  add_test(NAME oclgrind.${name}
           COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DFILTER=${filter}
                   "-DKERNELS=${ARGN}" -DLOG=${drivers}${name}.log
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/run_under_oclgrind.cmake)
  set_property(TEST oclgrind.${name} PROPERTY ENVIRONMENT
    OCL_ICD_VENDORS=${drivers} OCL_ICD_FILENAMES= OCLGRIND_CHECK_API=1 OCLGRIND_DATA_RACES=1
    OCLGRIND_MAX_WGSIZE=${group_size} OCLGRIND_LOCAL_MEM_SIZE=${local_bytes})
  pretend(oclgrind.${name} ${name})
endfunction()

set(tests oclgrind.*:opencl_kernels.*:opencl_sample_sort.*)
add_oclgrind_test(large_groups stridewise_simulated_tests ${tests} 1024 49152 ${every_kernel})
add_oclgrind_test(small_groups stridewise_simulated_tests ${tests}:opencl_long_sample_sort.* 32 16384
  ${every_kernel})
add_oclgrind_test(small_kernels stridewise_simulated_tests ${tests}:small_kernels.* 32 16384
  ${every_kernel})
# Here these run as plain loops.
add_oclgrind_test(plain_memory stridewise_simulated_tests
  oclgrind.*:plain_memory.*:opencl_kernels.reduce_*:opencl_kernels.sort_long_*:opencl_kernels.sort_segments*:opencl_kernels.select_*:opencl_kernels.compact_runs_*:opencl_kernels.search_*:opencl_kernels.count_*
  32 16384 count_bins count_digits count_winners histogram mark_picked narrow_ranges
  quantiles_of_long_lanes reduce reduce_segments scan scan_children scatter search_long_lanes
  start_searches write_picked write_winners)
add_oclgrind_test(users_kernels stridewise_opencl_tests
  opencl_arguments.*:opencl_complex.*:opencl_cursor.*:opencl_folded.* 1024 32768)

add_oclgrind_test(finds_a_planted_race stridewise_simulated_tests planted_race.* 1024 32768)
set_tests_properties(oclgrind.finds_a_planted_race PROPERTIES
  PASS_REGULAR_EXPRESSION "Oclgrind found faults.*data race")
