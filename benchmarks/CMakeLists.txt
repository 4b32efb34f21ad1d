add_library(layouts_benchmark MODULE layout_calls.cpp)
stridewise_own_target(layouts_benchmark)
set_target_properties(layouts_benchmark PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(layouts_benchmark PRIVATE stridewise)

if(TARGET hwy::hwy_contrib)
  add_library(cpu_benchmark MODULE cpu_calls.cpp)
  stridewise_own_target(cpu_benchmark)
  set_target_properties(cpu_benchmark PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(cpu_benchmark PRIVATE stridewise hwy::hwy_contrib)
endif()

if(STRIDEWISE_HAS_MPI)
  add_executable(mpi_benchmark mpi.cpp)
  stridewise_own_target(mpi_benchmark)
  target_link_libraries(mpi_benchmark PRIVATE stridewise::mpi)
endif()

find_package(CLI11 2.1 REQUIRED)

if(STRIDEWISE_HAS_OPENCL)
  find_package(OpenCL QUIET)
  find_path(STRIDEWISE_BOOST_INCLUDE_DIR boost/compute.hpp DOC "The folder that holds boost/")
endif()
if(OpenCL_FOUND AND STRIDEWISE_BOOST_INCLUDE_DIR)
  add_executable(opencl_benchmark boost_peers.cpp opencl.cpp)
  stridewise_own_target(opencl_benchmark)
  target_include_directories(opencl_benchmark SYSTEM PRIVATE ${STRIDEWISE_BOOST_INCLUDE_DIR})
  target_link_libraries(opencl_benchmark PRIVATE stridewise CLI11::CLI11 OpenCL::OpenCL)
endif()

if(NOT STRIDEWISE_HAS_CUDA)
  return()
endif()
target_sources(layouts_benchmark PRIVATE lane_peers.cu layout_peers.cu)
target_link_libraries(layouts_benchmark PRIVATE CUDA::cudart_static)

add_executable(sort_benchmark keys.cu peers.cu sort.cpp)
stridewise_own_target(sort_benchmark)
target_link_libraries(sort_benchmark PRIVATE stridewise_npy CLI11::CLI11 CUDA::cudart_static)

add_executable(pointer_benchmark keys.cu pointer.cu)
stridewise_own_target(pointer_benchmark)
target_link_libraries(pointer_benchmark PRIVATE stridewise)
