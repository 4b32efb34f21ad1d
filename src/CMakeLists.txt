find_package(Threads REQUIRED)

# Adds the files that match the patterns, so that a new algorithm or job needs no line here.
function(stridewise_sources target)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PRIVATE ${files})
endfunction()

add_library(stridewise
  cpu/sort/classifier.cpp cpu/sort/distribution.cpp cpu/sort/multiway_merge.cpp
  cpu/sort/short_lanes.cpp)
stridewise_sources(stridewise
  algorithms/*.cpp algorithms/*/*.cpp core/*/*.cpp cpu/*.cpp cpu/select/*.cpp run_merge/*.cpp)
add_library(stridewise::stridewise ALIAS stridewise)
stridewise_own_target(stridewise)
stridewise_precompile(stridewise)
stridewise_compile_together(stridewise
  algorithms core opencl/compile opencl/runtime opencl/sort opencl/user_kernels)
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
# This turns on `#pragma omp simd` alone, which needs no runtime. For some types a loop has no vector
# form, and clang would warn of each.
target_compile_options(stridewise PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd>
                                          $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
target_link_libraries(stridewise PRIVATE Threads::Threads)
# The pool's threads outlive a call, so `dlclose` must leave their code in place.
if(BUILD_SHARED_LIBS)
  target_link_options(stridewise PRIVATE LINKER:-znodelete)
else()
  target_link_options(stridewise INTERFACE $<HOST_LINK:LINKER:-znodelete>)
endif()

if(STRIDEWISE_HAS_HIGHWAY)
  target_sources(stridewise PRIVATE cpu/sort/vector_words.cpp)
  stridewise_use_highway(stridewise)
  if(highway_source)
    # These choose the instruction set. The rest of Highway is in its headers.
    set(dispatch abort.cc per_target.cc targets.cc)
    list(TRANSFORM dispatch PREPEND ${highway_source}/hwy/)
    target_sources(stridewise PRIVATE ${dispatch})
    set_source_files_properties(${dispatch} PROPERTIES COMPILE_OPTIONS -w)
  endif()
else()
  target_sources(stridewise PRIVATE cpu/sort/scalar_words.cpp)
endif()

if(STRIDEWISE_HAS_CUDA)
  stridewise_sources(stridewise
    cuda/*.cpp cuda/*.cu cuda/*/*.cpp cuda/*/*.cu cuda/sort/*/*.cpp cuda/sort/*/*.cu)
  target_compile_definitions(stridewise PUBLIC STRIDEWISE_HAS_CUDA)
  # The static runtime opens the driver only when asked, so programs start where there is none.
  target_link_libraries(stridewise PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  target_sources(stridewise PRIVATE without_cuda.cpp)
endif()

if(STRIDEWISE_HAS_OPENCL)
  stridewise_sources(stridewise opencl/*.cpp opencl/*/*.cpp)
  stridewise_embed_opencl(stridewise)
  target_compile_definitions(stridewise PUBLIC STRIDEWISE_HAS_OPENCL)
  target_include_directories(stridewise SYSTEM PRIVATE ${STRIDEWISE_OPENCL_INCLUDE_DIR})
  target_link_libraries(stridewise PRIVATE ${CMAKE_DL_LIBS})
endif()

if(STRIDEWISE_HAS_MPI)
  add_library(stridewise_mpi
    mpi/exchange.cpp mpi/group.cpp mpi/merge.cpp mpi/reach.cpp mpi/sequence.cpp mpi/shard.cpp
    mpi/sort.cpp mpi/splitters.cpp)
  add_library(stridewise::mpi ALIAS stridewise_mpi)
  stridewise_own_target(stridewise_mpi)
  stridewise_compile_together(stridewise_mpi mpi)
  set_target_properties(stridewise_mpi PROPERTIES
    EXPORT_NAME mpi POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION} INSTALL_RPATH $ORIGIN)
  target_include_directories(stridewise_mpi PRIVATE .)
  target_link_libraries(stridewise_mpi PUBLIC stridewise MPI::MPI_CXX)
endif()

# These two are for the commands and the benchmarks, and are not installed.
add_library(stridewise_npy STATIC EXCLUDE_FROM_ALL
  npy/archive.cpp npy/contents.cpp npy/descr.cpp npy/element.cpp npy/header.cpp npy/input_file.cpp npy/literal.cpp
  npy/output_file.cpp npy/output_path.cpp npy/passing_name.cpp npy/protection.cpp npy/raw.cpp
  npy/reader.cpp npy/replacement.cpp npy/scratch_file.cpp npy/system.cpp npy/temporary.cpp)
stridewise_own_target(stridewise_npy)
stridewise_compile_together(stridewise_npy npy)
set_source_files_properties(npy/archive.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(stridewise_npy PUBLIC .)
target_link_libraries(stridewise_npy PUBLIC stridewise)
find_path(STRIDEWISE_MINIZIP_INCLUDE_DIR minizip/unzip.h DOC "The folder that holds minizip/")
find_library(STRIDEWISE_MINIZIP_LIBRARY minizip DOC "minizip, with which the command reads .npz")
if(STRIDEWISE_MINIZIP_INCLUDE_DIR AND STRIDEWISE_MINIZIP_LIBRARY)
  set_source_files_properties(npy/archive.cpp PROPERTIES COMPILE_DEFINITIONS STRIDEWISE_HAS_MINIZIP)
  target_include_directories(stridewise_npy SYSTEM PRIVATE ${STRIDEWISE_MINIZIP_INCLUDE_DIR})
  target_link_libraries(stridewise_npy PRIVATE ${STRIDEWISE_MINIZIP_LIBRARY})
elseif(STRIDEWISE_CLI)
  message(NOTICE "Stridewise: the command will not read .npz, which needs minizip (Debian: libminizip-dev).")
endif()

add_library(stridewise_file_sort STATIC EXCLUDE_FROM_ALL
  file_sort/budget.cpp file_sort/in_memory.cpp file_sort/in_pieces.cpp file_sort/merge_sort.cpp
  file_sort/numbered_keys.cpp file_sort/ordering.cpp file_sort/resident.cpp file_sort/sort.cpp
  file_sort/sorted_runs.cpp file_sort/transpose.cpp file_sort/unique.cpp
  file_sort/unique_in_memory.cpp)
stridewise_own_target(stridewise_file_sort)
stridewise_compile_together(stridewise_file_sort file_sort)
target_link_libraries(stridewise_file_sort PUBLIC stridewise_npy)
if(STRIDEWISE_HAS_MPI)
  add_library(stridewise_mpi_file_sort STATIC EXCLUDE_FROM_ALL
    file_sort/across_ranks.cpp file_sort/shared_output.cpp)
  stridewise_own_target(stridewise_mpi_file_sort)
  target_link_libraries(stridewise_mpi_file_sort PUBLIC stridewise_file_sort stridewise_mpi)
endif()
