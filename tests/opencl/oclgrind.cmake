# The small tests on a simulator that finds races, stray accesses and divergent barriers.

find_library(STRIDEWISE_OCLGRIND oclgrind-rt-icd PATH_SUFFIXES oclgrind DOC "Oclgrind as a driver")
if(NOT STRIDEWISE_OCLGRIND)
  add_skipped_test(oclgrind "there is no Oclgrind")
  return()
endif()
set(drivers ${CMAKE_CURRENT_BINARY_DIR}/oclgrind/)
file(CONFIGURE OUTPUT ${drivers}oclgrind.icd CONTENT "${STRIDEWISE_OCLGRIND}\n")

function(add_oclgrind_test name program filter group_size local_bytes)
  add_test(NAME oclgrind.${name}
           COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DFILTER=${filter}
                   -DLOG=${drivers}${name}.log -P ${CMAKE_CURRENT_SOURCE_DIR}/run_under_oclgrind.cmake)
  set_property(TEST oclgrind.${name} PROPERTY ENVIRONMENT
    OCL_ICD_VENDORS=${drivers} OCL_ICD_FILENAMES= STRIDEWISE_CACHE_DIR= OCLGRIND_DATA_RACES=1
    OCLGRIND_MAX_WGSIZE=${group_size} OCLGRIND_LOCAL_MEM_SIZE=${local_bytes})
endfunction()

set(kernels oclgrind.*:opencl_kernels.*)
add_oclgrind_test(large_groups stridewise_simulated_tests ${kernels} 1024 49152)
add_oclgrind_test(small_groups stridewise_simulated_tests ${kernels} 32 16384)
add_oclgrind_test(users_kernels stridewise_opencl_tests
  opencl_arguments.*:opencl_complex.*:opencl_cursor.*:opencl_folded.* 1024 32768)

if(TARGET stand_in_loader)
  add_oclgrind_test(small_kernels stridewise_simulated_tests
    ${kernels}:stand_in.*:small_kernels.* 32 16384)
  pretend(oclgrind.small_kernels small_kernels)
endif()

add_oclgrind_test(finds_a_planted_race stridewise_simulated_tests planted_race.* 1024 32768)
set_tests_properties(oclgrind.finds_a_planted_race PROPERTIES
  PASS_REGULAR_EXPRESSION "Oclgrind found faults.*data race")
