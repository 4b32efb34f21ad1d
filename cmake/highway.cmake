# Sets STRIDEWISE_HAS_HIGHWAY, and either `hwy_FOUND` for the system's or `highway_source` for our own.

set(STRIDEWISE_HAS_HIGHWAY OFF)
set(hwy_FOUND OFF)
set(highway_source "")
if(STRIDEWISE_HIGHWAY)
  find_package(hwy 1.0.3 CONFIG QUIET)
  if(NOT hwy_FOUND)
    stridewise_fetch(highway_source highway-1.2.0
      https://github.com/google/highway/archive/refs/tags/1.2.0.tar.gz
      7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343)
  endif()
  if(hwy_FOUND OR highway_source)
    set(STRIDEWISE_HAS_HIGHWAY ON)
  elseif(STRIDEWISE_HIGHWAY STREQUAL "AUTO")
    message(NOTICE "Stridewise: sorting with SIMD is left out, since it needs Highway (Debian: libhwy-dev).")
  else()
    message(FATAL_ERROR "STRIDEWISE_HIGHWAY needs Highway 1.0.3 or later (libhwy-dev on Debian)")
  endif()
endif()
message(STATUS "Stridewise: SIMD sorting through Highway ${STRIDEWISE_HAS_HIGHWAY}")

# A fetched Highway is compiled into our library, in a namespace that no other copy shares.
function(stridewise_use_highway target)
  if(hwy_FOUND)
    target_link_libraries(${target} PRIVATE hwy::hwy)
  else()
    target_include_directories(${target} SYSTEM PRIVATE ${highway_source})
    target_compile_definitions(${target} PRIVATE hwy=stridewise_hwy)
  endif()
endfunction()
