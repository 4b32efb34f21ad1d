# A user's project: it finds the installed package, and has no CUDA compiler of its own.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
find_package(stridewise 0.1 REQUIRED)
add_executable(first_program ../../examples/first_program.cpp)
target_link_libraries(first_program PRIVATE stridewise::stridewise)
