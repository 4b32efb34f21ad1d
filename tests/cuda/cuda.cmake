# Adds the tests that only CUDA runs to stridewise_tests.

target_sources(stridewise_tests PRIVATE
  cuda/context_test.cpp cuda/graph_test.cpp cuda/guest_test.cu cuda/huge_test.cu cuda/launch_test.cu
  cuda/pointer_test.cu cuda/queue_test.cu cuda/sample_sort_test.cpp cuda/select_test.cpp
  cuda/sort_stream_test.cu cuda/two_compilers.cpp cuda/view_test.cu)
target_link_libraries(stridewise_tests PRIVATE CUDA::cudart_static)

# The linker cannot redirect the calls within a shared library.
if(BUILD_SHARED_LIBS)
  return()
endif()
target_sources(stridewise_tests PRIVATE cuda/kernels_test.cpp cuda/fake_driver.cpp cuda/fake_driver_test.cpp)
foreach(name DeviceGetAttribute FuncGetAttributes FuncSetAttribute OccupancyMaxActiveBlocksPerMultiprocessor
        LaunchKernel LaunchKernelExC
        Malloc MallocFromPoolAsync MemPoolCreate StreamCreate Free FreeAsync MemPoolDestroy StreamDestroy)
  target_link_options(stridewise_tests PRIVATE $<HOST_LINK:LINKER:--wrap=cuda${name}>)
endforeach()
foreach(kib 64 100)
  add_test(NAME cuda.with_${kib}_kib_of_shared_memory
           COMMAND stridewise_tests --gtest_brief=1 --gtest_color=no --gtest_filter=*/cuda:-huge.*)
  set_tests_properties(cuda.with_${kib}_kib_of_shared_memory PROPERTIES
    ENVIRONMENT FAKE_GPU=${kib} SKIP_RETURN_CODE 77)
endforeach()
