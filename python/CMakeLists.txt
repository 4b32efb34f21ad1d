find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED)

set(left_out)
foreach(part cuda opencl highway command)
  string(TOUPPER ${part} upper)
  if(NOT STRIDEWISE_HAS_${upper})
    list(APPEND left_out ${part})
  endif()
endforeach()
list(JOIN left_out " " left_out)
if(left_out AND SKBUILD)
  message(WARNING "Stridewise is built without: ${left_out}. See stridewise.left_out().")
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(stridewise_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
stridewise_own_target(stridewise_python)
target_compile_definitions(stridewise_python PRIVATE
  STRIDEWISE_VERSION="${PROJECT_VERSION}" STRIDEWISE_LEFT_OUT="${left_out}")
target_link_libraries(stridewise_python PRIVATE stridewise)
# Keeps the CUDA runtime inside from mixing with a framework's.
target_link_options(stridewise_python PRIVATE LINKER:--exclude-libs,ALL)

# With this folder's parent in PYTHONPATH, the package works from the build tree.
set(package ${CMAKE_CURRENT_BINARY_DIR}/stridewise)
set_target_properties(stridewise_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS stridewise/*.py stridewise/*.pyi stridewise/py.typed)
foreach(entry IN LISTS entries ITEMS ${CMAKE_CURRENT_SOURCE_DIR}/stridewise/_frameworks
                                     ${PROJECT_SOURCE_DIR}/include)
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS stridewise_python DESTINATION stridewise)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION stridewise)
  if(STRIDEWISE_HAS_COMMAND)
    install(TARGETS stridewise_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
  else()
    install(PROGRAMS missing_command.sh DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME stridewise)
  endif()
endif()
