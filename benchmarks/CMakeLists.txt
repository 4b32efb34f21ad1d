add_library(layouts_benchmark MODULE layout_calls.cpp)
stridewise_own_target(layouts_benchmark)
set_target_properties(layouts_benchmark PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(layouts_benchmark PRIVATE stridewise)

if(NOT STRIDEWISE_HAS_CUDA)
  return()
endif()
target_sources(layouts_benchmark PRIVATE lane_peers.cu layout_peers.cu)
target_link_libraries(layouts_benchmark PRIVATE CUDA::cudart_static)

find_package(CLI11 2.1 REQUIRED)

add_executable(sort_benchmark keys.cu peers.cu sort.cpp)
stridewise_own_target(sort_benchmark)
target_link_libraries(sort_benchmark PRIVATE stridewise_npy CLI11::CLI11 CUDA::cudart_static)

add_executable(pointer_benchmark keys.cu pointer.cu)
stridewise_own_target(pointer_benchmark)
target_link_libraries(pointer_benchmark PRIVATE stridewise)
