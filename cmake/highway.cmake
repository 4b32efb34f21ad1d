# Sets STRIDEWISE_HAS_HIGHWAY.

set(STRIDEWISE_HAS_HIGHWAY OFF)
if(STRIDEWISE_HIGHWAY)
  find_package(hwy 1.0.3 CONFIG QUIET)
  if(hwy_FOUND)
    set(STRIDEWISE_HAS_HIGHWAY ON)
  elseif(NOT STRIDEWISE_HIGHWAY STREQUAL "AUTO")
    message(FATAL_ERROR "STRIDEWISE_HIGHWAY needs Highway 1.0.3 or later (libhwy-dev on Debian)")
  endif()
endif()
message(STATUS "Stridewise: SIMD sorting through Highway ${STRIDEWISE_HAS_HIGHWAY}")
