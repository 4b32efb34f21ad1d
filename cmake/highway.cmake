# Sets STRIDEWISE_HAS_HIGHWAY, and if it is true, `highway_library` to what must be linked.

set(highway_library "")
if(STRIDEWISE_HIGHWAY)
  find_package(hwy 1.0.3 CONFIG QUIET)
  if(hwy_FOUND)
    set(highway_library hwy::hwy)
  else()
    stridewise_fetch(highway highway-1.2.0
      https://github.com/google/highway/archive/refs/tags/1.2.0.tar.gz
      7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343)
    if(highway)
      # All but its choice of instructions is in headers. That part goes inside our library, in a
      # namespace that cannot meet another Highway in the same program.
      add_library(stridewise_highway OBJECT ${highway}/hwy/abort.cc ${highway}/hwy/targets.cc)
      set_target_properties(stridewise_highway PROPERTIES CXX_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
      target_include_directories(stridewise_highway SYSTEM PUBLIC ${highway})
      target_compile_definitions(stridewise_highway PUBLIC hwy=stridewise_hwy)
      set(highway_library $<BUILD_INTERFACE:stridewise_highway>)
    elseif(STRIDEWISE_HIGHWAY STREQUAL "AUTO")
      message(NOTICE "Stridewise: sorting with SIMD is left out, since it needs Highway (Debian: libhwy-dev).")
    else()
      message(FATAL_ERROR "STRIDEWISE_HIGHWAY needs Highway 1.0.3 or later (libhwy-dev on Debian)")
    endif()
  endif()
endif()

set(STRIDEWISE_HAS_HIGHWAY OFF)
if(highway_library)
  set(STRIDEWISE_HAS_HIGHWAY ON)
endif()
message(STATUS "Stridewise: SIMD sorting through Highway ${STRIDEWISE_HAS_HIGHWAY}")
