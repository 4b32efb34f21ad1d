find_package(CLI11 2.1 QUIET)
set(STRIDEWISE_HAS_COMMAND ${CLI11_FOUND} PARENT_SCOPE)
if(NOT CLI11_FOUND AND STRIDEWISE_CLI STREQUAL "AUTO")
  return()
elseif(NOT CLI11_FOUND)
  message(FATAL_ERROR "The stridewise command needs CLI11 (Debian: libcli11-dev). "
                      "To build the library alone, pass -DSTRIDEWISE_CLI=OFF.")
endif()

add_executable(stridewise_cli
  arguments.cpp bench.cpp devices.cpp fields.cpp input.cpp main.cpp placement.cpp sort.cpp top_k.cpp)
stridewise_own_target(stridewise_cli)
set_target_properties(stridewise_cli PROPERTIES
  OUTPUT_NAME stridewise INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
target_compile_definitions(stridewise_cli PRIVATE STRIDEWISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(stridewise_cli PRIVATE stridewise_npy CLI11::CLI11)
