find_package(GTest 1.12 REQUIRED CONFIG)
include(GoogleTest)

add_executable(stridewise_tests
  conformance/copy_test.cpp conformance/scratch_test.cpp conformance/sort_cases_test.cpp
  conformance/sort_errors_test.cpp conformance/sort_random_test.cpp
  support/image.cpp support/keys.cpp support/oracle.cpp
  unit/device_test.cpp unit/dtype_test.cpp unit/overlap_test.cpp unit/strided_ptr_test.cpp
  unit/view_test.cpp)
if(STRIDEWISE_HAS_CUDA)
  target_sources(stridewise_tests PRIVATE cuda/huge_test.cu cuda/queue_test.cu)
endif()
stridewise_own_target(stridewise_tests)
target_include_directories(stridewise_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(stridewise_tests PRIVATE stridewise GTest::gmock GTest::gtest_main)
gtest_discover_tests(stridewise_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_subdirectory(misuse)

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)
add_test(NAME package.installs
         COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME package.is_found_by_another_project
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/package user
                 --build-generator ${CMAKE_GENERATOR}
                 --build-options -DCMAKE_PREFIX_PATH=${prefix}
                                 -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                                 -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}
                 --test-command first_program)
set_tests_properties(package.installs PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(package.is_found_by_another_project PROPERTIES FIXTURES_REQUIRED installed)

if(STRIDEWISE_CLI)
  function(has_test_modules result python)
    execute_process(COMMAND ${python} -c "import numpy, pytest" RESULT_VARIABLE failed ERROR_QUIET)
    if(failed)
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endfunction()
  find_program(STRIDEWISE_TEST_PYTHON python3 VALIDATOR has_test_modules
               DOC "A Python with NumPy and pytest, for the tests of the command")
  if(NOT STRIDEWISE_TEST_PYTHON)
    message(FATAL_ERROR "The tests of the command need a python3 with NumPy and pytest")
  endif()
  add_test(NAME cli COMMAND ${STRIDEWISE_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                            ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli PROPERTIES ENVIRONMENT STRIDEWISE=$<TARGET_FILE:stridewise_cli>)
endif()
