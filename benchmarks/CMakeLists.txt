find_package(CLI11 2.1 REQUIRED)

add_executable(sort_benchmark keys.cu peers.cu sort.cpp)
stridewise_own_target(sort_benchmark)
target_link_libraries(sort_benchmark PRIVATE stridewise_npy CLI11::CLI11 CUDA::cudart_static)

add_executable(pointer_benchmark keys.cu pointer.cu)
stridewise_own_target(pointer_benchmark)
target_link_libraries(pointer_benchmark PRIVATE stridewise)
