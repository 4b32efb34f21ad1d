find_package(Threads REQUIRED)

add_library(stridewise
  algorithms/sort/argsort_by.cpp core/numbers/arithmetic.cpp core/runtime/checks.cpp algorithms/copy.cpp core/jobs/copy.cpp
  core/runtime/device.cpp core/jobs/fault.cpp algorithms/fill.cpp core/host/copy.cpp run_merge/host_order.cpp
  core/launch/for_each_index.cpp core/numbers/key_order.cpp core/layout/lanes.cpp core/launch/check_range.cpp core/layout/queries.cpp
  core/runtime/scratch.cpp core/launch/nd_range.cpp core/runtime/overlap.cpp core/runtime/pipeline.cpp core/runtime/queue.cpp
  algorithms/sort/radix_sorter.cpp algorithms/reduce.cpp algorithms/convert_value.cpp algorithms/scan.cpp algorithms/sort/sort.cpp
  algorithms/sort/checks.cpp algorithms/sort/steps.cpp core/host/stack.cpp algorithms/take_along_axis.cpp
  core/host/thread_pool.cpp core/host/threads.cpp core/jobs/tiling.cpp algorithms/top_k.cpp
  cpu/backend.cpp cpu/lane_tiles.cpp cpu/reduce.cpp cpu/scan.cpp cpu/scan_pieces.cpp
  cpu/scratch_pool.cpp cpu/sort.cpp cpu/sort/classifier.cpp cpu/sort/distribution.cpp)
add_library(stridewise::stridewise ALIAS stridewise)
stridewise_own_target(stridewise)
set_target_properties(stridewise PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION})
target_compile_features(stridewise PUBLIC cxx_std_20)
target_include_directories(stridewise
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE .)
# For lambdas marked STRIDEWISE_HOST_DEVICE, and for std::array and its like in kernels. The
# level is a flag because CMake 3.25.1 refuses the feature cuda_std_20.
target_compile_options(stridewise PUBLIC
  $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20 --extended-lambda --expt-relaxed-constexpr>)
# This turns on `#pragma omp simd` alone, which needs no runtime.
target_compile_options(stridewise PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd>)
target_link_libraries(stridewise PRIVATE Threads::Threads)
# The pool's threads outlive a call, so `dlclose` must leave their code in place.
if(BUILD_SHARED_LIBS)
  target_link_options(stridewise PRIVATE LINKER:-z,nodelete)
else()
  target_link_options(stridewise INTERFACE $<HOST_LINK:LINKER:-z,nodelete>)
endif()

if(STRIDEWISE_HAS_HIGHWAY)
  target_sources(stridewise PRIVATE cpu/sort/vector_words.cpp)
  target_link_libraries(stridewise PRIVATE hwy::hwy)
else()
  target_sources(stridewise PRIVATE cpu/sort/scalar_words.cpp)
endif()

if(STRIDEWISE_HAS_CUDA)
  target_sources(stridewise PRIVATE
    cuda/architectures.cu cuda/backend.cpp cuda/copy.cu cuda/devices.cpp cuda/driver.cpp
    cuda/faults.cpp cuda/gather.cu cuda/interop.cpp cuda/map.cu cuda/memory.cpp cuda/reduce.cu
    cuda/scan.cu cuda/sort.cpp
    cuda/sort/lane_sorter.cpp cuda/sort/long_sorter.cpp cuda/sort/network_job.cpp
    cuda/sort/segments.cu cuda/sort/short_lanes.cu cuda/sort/short_segments.cu
    cuda/tile/lane_tiles.cpp cuda/tile/plan.cpp)
  foreach(bits 8 16 32 64)
    foreach(name kernel lane_kernels)
      set(source ${CMAKE_CURRENT_BINARY_DIR}/sort_${name}_${bits}.cu)
      file(CONFIGURE OUTPUT ${source} CONTENT
           "#define STRIDEWISE_KEY std::uint${bits}_t\n#include \"cuda/sort/${name}.cu\"\n")
      target_sources(stridewise PRIVATE ${source})
    endforeach()
  endforeach()
  target_compile_definitions(stridewise PUBLIC STRIDEWISE_HAS_CUDA)
  # The static runtime opens the driver only when asked, so programs start where there is none.
  target_link_libraries(stridewise PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  target_sources(stridewise PRIVATE cuda/absent.cpp)
endif()

if(STRIDEWISE_HAS_OPENCL)
  target_sources(stridewise PRIVATE
    opencl/runtime/api.cpp opencl/arithmetic.cpp opencl/backend.cpp opencl/user_kernels/bound_arguments.cpp
    opencl/compile/build.cpp opencl/compile/build_log.cpp opencl/runtime/command_list.cpp opencl/runtime/context.cpp
    opencl/copy.cpp opencl/runtime/devices.cpp opencl/compile/disk_cache.cpp
    opencl/runtime/interop.cpp opencl/user_kernels/launch.cpp opencl/user_kernels/program.cpp opencl/reduce.cpp opencl/scan.cpp
    opencl/user_kernels/signature.cpp opencl/sort.cpp opencl/sort/halves.cpp opencl/sort/on_chip.cpp
    opencl/sort/radix_sort.cpp opencl/sort/segments.cpp opencl/compile/sources.cpp opencl/runtime/stream.cpp
    opencl/tile_plan.cpp)
  stridewise_embed_opencl(stridewise)
  target_compile_definitions(stridewise PUBLIC STRIDEWISE_HAS_OPENCL)
  target_include_directories(stridewise SYSTEM PRIVATE ${STRIDEWISE_OPENCL_INCLUDE_DIR})
  target_link_libraries(stridewise PRIVATE ${CMAKE_DL_LIBS})
endif()

if(STRIDEWISE_HAS_MPI)
  add_library(stridewise_mpi
    mpi/exchange.cpp mpi/group.cpp mpi/merge.cpp mpi/reach.cpp mpi/sequence.cpp mpi/share.cpp
    mpi/sort.cpp mpi/splitters.cpp)
  add_library(stridewise::mpi ALIAS stridewise_mpi)
  stridewise_own_target(stridewise_mpi)
  set_target_properties(stridewise_mpi PROPERTIES
    EXPORT_NAME mpi POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION} INSTALL_RPATH $ORIGIN)
  target_include_directories(stridewise_mpi PRIVATE .)
  target_link_libraries(stridewise_mpi PUBLIC stridewise MPI::MPI_CXX)
endif()

# These two are for the commands and the benchmarks, and are not installed.
add_library(stridewise_npy STATIC EXCLUDE_FROM_ALL
  npy/contents.cpp npy/descr.cpp npy/element.cpp npy/header.cpp npy/input_file.cpp npy/literal.cpp
  npy/output_file.cpp npy/output_path.cpp npy/passing_name.cpp npy/protection.cpp npy/raw.cpp
  npy/reader.cpp npy/replacement.cpp npy/scratch_file.cpp npy/system.cpp npy/temporary.cpp)
stridewise_own_target(stridewise_npy)
target_include_directories(stridewise_npy PUBLIC .)
target_link_libraries(stridewise_npy PUBLIC stridewise)

add_library(stridewise_file_sort STATIC EXCLUDE_FROM_ALL
  file_sort/budget.cpp file_sort/in_memory.cpp file_sort/in_pieces.cpp file_sort/merge_sort.cpp
  file_sort/numbered_keys.cpp file_sort/ordering.cpp file_sort/resident.cpp file_sort/sort.cpp
  file_sort/transpose.cpp)
stridewise_own_target(stridewise_file_sort)
target_link_libraries(stridewise_file_sort PUBLIC stridewise_npy)
if(STRIDEWISE_HAS_MPI)
  add_library(stridewise_mpi_file_sort STATIC EXCLUDE_FROM_ALL
    file_sort/across_ranks.cpp file_sort/shared_output.cpp)
  stridewise_own_target(stridewise_mpi_file_sort)
  target_link_libraries(stridewise_mpi_file_sort PUBLIC stridewise_file_sort stridewise_mpi)
endif()
