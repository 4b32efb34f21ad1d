# Sets STRIDEWISE_HAS_OPENCL. Only the headers are needed, since the loader is opened at run time.

set(STRIDEWISE_HAS_OPENCL OFF)
if(STRIDEWISE_OPENCL)
  find_path(STRIDEWISE_OPENCL_INCLUDE_DIR CL/cl_icd.h DOC "The folder that holds OpenCL's CL/")
  if(STRIDEWISE_OPENCL_INCLUDE_DIR)
    set(STRIDEWISE_HAS_OPENCL ON)
  elseif(NOT STRIDEWISE_OPENCL STREQUAL "AUTO")
    message(FATAL_ERROR "The OpenCL back end needs CL/cl_icd.h (opencl-c-headers on Debian)")
  endif()
endif()
message(STATUS "Stridewise: OpenCL back end ${STRIDEWISE_HAS_OPENCL}")

# Compiles the text of all OpenCL C files into `target`.
function(stridewise_embed_opencl target)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.clh
       ${PROJECT_SOURCE_DIR}/src/*.cl ${PROJECT_SOURCE_DIR}/src/*.clh)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake
    COMMENT "Embedding OpenCL C" VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
