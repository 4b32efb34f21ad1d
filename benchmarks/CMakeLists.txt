# The modules that the harness loads: one for the library, and one for each peer.

set(STRIDEWISE_NEWEST_CUB "" CACHE PATH "The folder that holds cub/ of a CUB newer than the toolkit's")

function(add_benchmark_module name)
  list(TRANSFORM ARGN PREPEND native/)
  add_library(benchmark_${name} MODULE ${ARGN})
  stridewise_own_target(benchmark_${name})
  set_target_properties(benchmark_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  # Keeps the CUDA runtime inside from mixing with PyTorch's.
  target_link_options(benchmark_${name} PRIVATE LINKER:--exclude-libs,ALL)
  add_dependencies(benchmarks benchmark_${name})
endfunction()

function(add_cub_module name)
  add_benchmark_module(${name} cub_arithmetic.cu cub_segments.cu cub_sort.cu)
  target_link_libraries(benchmark_${name} PRIVATE CUDA::cudart_static)
endfunction()

add_custom_target(benchmarks)

stridewise_portable_sources(native/keys.cu)
add_benchmark_module(library calls.cpp devices.cpp keys.cu)
target_link_libraries(benchmark_library PRIVATE stridewise)

if(STRIDEWISE_HAS_CUDA)
  target_sources(benchmark_library PRIVATE native/pointers.cu)
  target_link_libraries(benchmark_library PRIVATE CUDA::cudart_static)
  add_cub_module(toolkit_cub)
  if(STRIDEWISE_NEWEST_CUB)
    add_cub_module(newest_cub)
    target_include_directories(benchmark_newest_cub BEFORE PRIVATE ${STRIDEWISE_NEWEST_CUB})
  endif()
endif()

if(TARGET hwy::hwy_contrib)
  add_benchmark_module(vqsort vqsort.cpp)
  target_link_libraries(benchmark_vqsort PRIVATE hwy::hwy_contrib)
endif()

if(STRIDEWISE_HAS_OPENCL)
  find_package(OpenCL QUIET)
  find_path(STRIDEWISE_BOOST_INCLUDE_DIR boost/compute.hpp DOC "The folder that holds boost/")
endif()
if(OpenCL_FOUND AND STRIDEWISE_BOOST_INCLUDE_DIR)
  add_benchmark_module(boost_compute boost_compute.cpp)
  target_include_directories(benchmark_boost_compute SYSTEM PRIVATE ${STRIDEWISE_BOOST_INCLUDE_DIR})
  target_link_libraries(benchmark_boost_compute PRIVATE OpenCL::OpenCL)
endif()

if(STRIDEWISE_HAS_MPI)
  add_executable(benchmark_ranks native/ranks.cpp)
  stridewise_own_target(benchmark_ranks)
  target_link_libraries(benchmark_ranks PRIVATE stridewise::mpi)
  add_dependencies(benchmarks benchmark_ranks)
endif()
