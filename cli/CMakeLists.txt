find_package(CLI11 2.1 QUIET)
if(NOT TARGET CLI11::CLI11)
  stridewise_fetch(cli11 CLI11-2.7.2 https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
    46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)
  if(cli11)
    add_library(CLI11::CLI11 INTERFACE IMPORTED)
    target_include_directories(CLI11::CLI11 INTERFACE ${cli11}/include)
  endif()
endif()
if(TARGET CLI11::CLI11)
  set(STRIDEWISE_HAS_COMMAND ON PARENT_SCOPE)
elseif(STRIDEWISE_CLI STREQUAL "AUTO")
  message(NOTICE "Stridewise: the command is left out, since it needs CLI11 (Debian: libcli11-dev).")
  return()
else()
  message(FATAL_ERROR "The stridewise command needs CLI11 (Debian: libcli11-dev). "
                      "To build the library alone, pass -DSTRIDEWISE_CLI=OFF.")
endif()

add_library(stridewise_cli_parts STATIC
  arguments.cpp command_line.cpp fields.cpp placement.cpp program.cpp text.cpp)
stridewise_own_target(stridewise_cli_parts)
stridewise_compile_together(stridewise_cli_parts .)
# Optimising CLI11 would only cost time.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_compile_definitions(stridewise_cli_parts PRIVATE STRIDEWISE_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(stridewise_cli_parts PUBLIC stridewise_file_sort PRIVATE CLI11::CLI11)

function(stridewise_add_command target name)
  add_executable(${target} ${ARGN})
  stridewise_own_target(${target})
  stridewise_compile_together(${target} .)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
  target_link_libraries(${target} PRIVATE stridewise_cli_parts)
endfunction()

stridewise_add_command(stridewise_cli stridewise
  bench.cpp devices.cpp input.cpp main.cpp output.cpp pieces.cpp progress_line.cpp quantile.cpp
  sort.cpp table.cpp top_k.cpp unique.cpp)
if(STRIDEWISE_HAS_MPI)
  stridewise_add_command(stridewise_mpi_cli stridewise-mpi mpi_main.cpp)
  target_link_libraries(stridewise_mpi_cli PRIVATE stridewise_mpi_file_sort)
endif()
