find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED)

execute_process(COMMAND ${Python_EXECUTABLE} -c "import jaxlib; print(jaxlib.__path__[0])"
                OUTPUT_VARIABLE jaxlib OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_path(STRIDEWISE_XLA_INCLUDE_DIR xla/ffi/api/ffi.h HINTS ${jaxlib}/include
          DOC "The folder that holds xla/ffi/, as jaxlib has it")
set(STRIDEWISE_HAS_JAX ${STRIDEWISE_XLA_INCLUDE_DIR})

set(left_out)
foreach(part cuda opencl highway command jax)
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
# The stable ABI is used only if the wheel asks for it.
nanobind_add_module(stridewise_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
stridewise_own_target(stridewise_python)
target_compile_definitions(stridewise_python PRIVATE
  STRIDEWISE_VERSION_TEXT="${PROJECT_VERSION}" STRIDEWISE_LEFT_OUT="${left_out}")
target_link_libraries(stridewise_python PRIVATE stridewise)
if(STRIDEWISE_HAS_JAX)
  set(handlers native/xla/calls.cpp native/xla/handlers.cpp)
  target_sources(stridewise_python PRIVATE ${handlers})
  # XLA's C header names members after their types, which a pedantic g++ refuses.
  set_source_files_properties(${handlers} PROPERTIES COMPILE_OPTIONS -Wno-pedantic)
  target_include_directories(stridewise_python SYSTEM PRIVATE ${STRIDEWISE_XLA_INCLUDE_DIR})
  target_compile_definitions(stridewise_python PRIVATE STRIDEWISE_HAS_JAX)
endif()
# Keeps the CUDA runtime inside from mixing with a framework's.
target_link_options(stridewise_python PRIVATE LINKER:--exclude-libs,ALL)

# With this folder's parent in PYTHONPATH, the package works from the build tree.
set(package ${CMAKE_CURRENT_BINARY_DIR}/stridewise)
set_target_properties(stridewise_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS stridewise/*.py stridewise/*.pyi stridewise/py.typed)
set(subpackages _acceleration _frameworks _operators)
list(TRANSFORM subpackages PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/stridewise/)
foreach(entry IN LISTS entries subpackages ITEMS ${PROJECT_SOURCE_DIR}/include)
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS stridewise_python DESTINATION stridewise)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION stridewise)
  if(STRIDEWISE_MANYLINUX)
    # auditwheel would move the command out of the scripts itself, but its launcher does not find
    # it after `pip install --user`.
    set_target_properties(stridewise_cli PROPERTIES OUTPUT_NAME _command INSTALL_RPATH "")
    install(TARGETS stridewise_cli DESTINATION stridewise)
    install(PROGRAMS launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME stridewise)
    # The compiler adds its own folder, where no user's machine should look for libraries.
    add_custom_command(TARGET stridewise_python POST_BUILD
      COMMAND patchelf --remove-rpath $<TARGET_FILE:stridewise_python>)
  elseif(STRIDEWISE_HAS_COMMAND)
    install(TARGETS stridewise_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
  else()
    install(PROGRAMS missing_command.sh DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME stridewise)
  endif()
endif()
