add_library(misuse_baseline OBJECT misuse.cpp)
stridewise_own_target(misuse_baseline)
target_link_libraries(misuse_baseline PRIVATE stridewise)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS misuse.cpp)
file(STRINGS misuse.cpp cases REGEX "^#ifdef")
foreach(case IN LISTS cases)
  string(REGEX MATCH "^#ifdef ([A-Z_]+) +// (.*)" case "${case}")
  string(TOLOWER misuse.${CMAKE_MATCH_1} name)
  add_test(NAME ${name}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${CMAKE_MATCH_1}
                   -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*(${CMAKE_MATCH_2})")
endforeach()
