# Installs stridewise.pc. Its paths are relative to its own, so the installation can be moved.

block(SCOPE_FOR VARIABLES)
  file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})

  set(pc_definitions "")
  foreach(back_end CUDA OPENCL)
    if(STRIDEWISE_HAS_${back_end})
      string(APPEND pc_definitions " -DSTRIDEWISE_HAS_${back_end}")
    endif()
  endforeach()

  # A shared library brings these itself.
  set(pc_requires "")
  set(pc_libraries "")
  if(NOT BUILD_SHARED_LIBS)
    if(hwy_FOUND)
      set(pc_requires libhwy)
    endif()
    if(STRIDEWISE_HAS_CUDA)
      set(pc_libraries "-L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -lrt")
    endif()
    string(APPEND pc_libraries " -ldl -pthread -Wl,-znodelete")
  endif()
  configure_file(cmake/stridewise.pc.in stridewise.pc @ONLY)
endblock()
install(FILES ${PROJECT_BINARY_DIR}/stridewise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
