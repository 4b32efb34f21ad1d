add_test_program(stridewise_mpi_tests
  errors_test.cpp main.cpp reach_test.cpp route_test.cpp sort_test.cpp)
target_link_libraries(stridewise_mpi_tests PRIVATE stridewise::mpi test_heap)

function(add_mpi_test name ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  # Open MPI leaks, from modules that it has unloaded before LeakSanitizer can name them.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${mpi_settings};LSAN_OPTIONS=detect_leaks=0"
                       PROCESSORS 2 TIMEOUT 600
                       SKIP_RETURN_CODE 77)
endfunction()

set(program $<TARGET_FILE:stridewise_mpi_tests> --gtest_brief=1 --gtest_color=no)
foreach(ranks 1 2 3 8)
  add_mpi_test(mpi.${ranks}_ranks/cpu ${ranks} ${program} --gtest_filter=*/cpu:mpi_heap.*:mpi_reach.*)
endforeach()
foreach(device cuda opencl)
  add_mpi_test(mpi.4_ranks/${device} 4 ${program} --gtest_filter=*/${device})
endforeach()
add_mpi_test(mpi.huge_messages 2 ${program} --gtest_filter=mpi_huge.*)
