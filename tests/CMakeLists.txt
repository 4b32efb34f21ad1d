find_package(GTest 1.12 REQUIRED CONFIG)
include(GoogleTest)

add_library(test_support STATIC
  support/hard_cases.cpp support/image.cpp support/key_list.cpp support/keys.cpp support/main.cpp
  support/numbers.cpp support/on_device.cpp support/oracle.cpp support/quantile_oracle.cpp
  support/runs.cpp support/sample_calls.cpp support/scene.cpp support/selections.cpp
  support/slices.cpp support/trial.cpp support/trial_maker.cpp)
stridewise_own_target(test_support)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_options(test_support PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-sanitize=all>)
target_link_libraries(test_support PUBLIC stridewise GTest::gmock)

function(add_test_program name)
  add_executable(${name} ${ARGN})
  stridewise_own_target(${name})
  target_link_libraries(${name} PRIVATE test_support)
  # Tests take longer to compile than to run, and half of that goes on the headers.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:$<IF:$<CONFIG:Release>,-O1,-O0>>)
  # Sanitizers would triple that. They are for the library, of which only unit tests hold much.
  if(CMAKE_CXX_FLAGS MATCHES -fsanitize AND NOT name MATCHES unit)
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=all>)
  endif()
  if(ARGC GREATER 3)
    target_precompile_headers(${name} PRIVATE
      $<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/tests/support/on_device.hpp>)
  endif()
endfunction()

function(add_google_tests name)
  add_test_program(${name} ${ARGN})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

stridewise_portable_sources(conformance/for_each_index_test.cu unit/debug_checks_test.cu)
add_google_tests(stridewise_tests
  conformance/after_sorting_errors_test.cpp conformance/argmax_test.cpp conformance/argsort_by_test.cpp
  conformance/arithmetic_cases_test.cpp conformance/arithmetic_random_test.cpp
  conformance/array_test.cpp conformance/bincount_test.cpp conformance/complex_keys_test.cpp
  conformance/compress_test.cpp conformance/copy_test.cpp conformance/faults_test.cpp
  conformance/fill_test.cpp conformance/for_each_index_test.cu
  conformance/grouped_sums_test.cpp conformance/kth_value_test.cpp
  conformance/past_32_bits_test.cpp conformance/quantile_test.cpp
  conformance/rounding_test.cpp conformance/scatter_test.cpp conformance/scratch_test.cpp
  conformance/searchsorted_test.cpp conformance/segmented_arithmetic_test.cpp
  conformance/segment_errors_test.cpp conformance/segments_test.cpp conformance/sort_axis_test.cpp
  conformance/sort_cases_test.cpp conformance/sort_errors_test.cpp
  conformance/sort_one_lane_test.cpp conformance/sort_random_test.cpp
  conformance/sort_runs_test.cpp conformance/sort_short_lanes_test.cpp
  conformance/take_along_axis_test.cpp conformance/take_test.cpp conformance/threads_test.cpp
  conformance/top_k_cases_test.cpp conformance/top_k_random_test.cpp conformance/unique_test.cpp
  cpu/brackets_test.cpp cpu/classifier_test.cpp cpu/guest_test.cpp cpu/shared_work_test.cpp
  cpu/threads_test.cpp)
if(STRIDEWISE_HAS_HIGHWAY)
  target_sources(stridewise_tests PRIVATE cpu/words_test.cpp)
  stridewise_use_highway(stridewise_tests)
endif()
if(STRIDEWISE_HAS_CUDA)
  include(cuda/cuda.cmake)
endif()

# With the drivers hidden, a device that must be present fails its tests.
add_test(NAME a_required_device_is_not_skipped
         COMMAND stridewise_tests --gtest_filter=argmax.the_output_may_lie_in_the_keys/cuda)
set_tests_properties(a_required_device_is_not_skipped PROPERTIES
  ENVIRONMENT "STRIDEWISE_TEST_DEVICES=cpu,cuda:0;CUDA_VISIBLE_DEVICES=-1"
  PASS_REGULAR_EXPRESSION "there is no cuda:0.*1 FAILED TEST")

add_google_tests(stridewise_unit_tests
  unit/device_test.cpp unit/dtype_test.cpp unit/nd_range_test.cpp unit/overflow_test.cpp
  unit/overlap_test.cpp unit/pointer_test.cpp unit/result_of_test.cpp unit/view_test.cpp)

add_library(test_heap OBJECT support/heap.cpp)
stridewise_own_target(test_heap)
target_include_directories(test_heap PRIVATE .)
add_google_tests(stridewise_heap_tests conformance/heap_test.cpp)
target_link_libraries(stridewise_heap_tests PRIVATE test_heap)

add_google_tests(stridewise_debug_tests unit/debug_checks_test.cu)
target_compile_options(stridewise_debug_tests PRIVATE -UNDEBUG)

if(STRIDEWISE_HAS_OPENCL)
  add_subdirectory(opencl)
endif()
add_subdirectory(headers)
add_subdirectory(fuzz)
add_subdirectory(misuse)

if(STRIDEWISE_HAS_MPI)
  # They let Open MPI start more ranks than there are cores, in a container too.
  set(mpi_settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
      OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1)
  # Or mpiexec would load OpenCL, which can hide drivers from the ranks (see docs/processes.md), or
  # the fake driver, which may have been built with a sanitizer.
  list(APPEND mpi_settings HWLOC_PLUGINS_BLACKLIST=hwloc_opencl)
  add_subdirectory(mpi)
endif()

function(has_test_modules result python)
  execute_process(COMMAND ${python} -c "import numpy, pytest" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Runs the Python tests in `folder`, with the NAME=VALUE pairs that follow in their environment.
function(add_python_tests folder)
  find_program(STRIDEWISE_TEST_PYTHON python3 VALIDATOR has_test_modules
               DOC "A Python with NumPy and pytest")
  if(NOT STRIDEWISE_TEST_PYTHON)
    message(FATAL_ERROR "The tests in tests/${folder} need a python3 with NumPy and pytest")
  endif()
  add_test(NAME ${folder} COMMAND ${STRIDEWISE_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                                  ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

if(STRIDEWISE_HAS_COMMAND)
  set(cli_settings STRIDEWISE=$<TARGET_FILE:stridewise_cli>)
  if(TARGET fake_loader)
    list(APPEND cli_settings FAKE_LOADER_FOLDER=$<TARGET_FILE_DIR:fake_loader>)
  endif()
  if(STRIDEWISE_HAS_MPI)
    list(APPEND cli_settings ${mpi_settings} MPIEXEC=${MPIEXEC_EXECUTABLE}
                             STRIDEWISE_MPI=$<TARGET_FILE:stridewise_mpi_cli>)
  endif()
  add_python_tests(cli ${cli_settings})
  set_tests_properties(cli PROPERTIES COST 800)
  add_python_tests(manual ${cli_settings})
endif()
if(STRIDEWISE_HAS_CUDA)
  add_python_tests(codegen NVCC=${CMAKE_CUDA_COMPILER})
endif()
if(TARGET CUDA::nvrtc AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.4)
  list(JOIN CUDAToolkit_INCLUDE_DIRS : folders)
  add_python_tests(nvrtc NVRTC=$<TARGET_FILE:CUDA::nvrtc> CUDA_INCLUDE=${folders})
endif()
add_python_tests(layers)
add_python_tests(benchmarks PYTHONPATH=${PROJECT_SOURCE_DIR} STRIDEWISE_BUILD=${PROJECT_BINARY_DIR})
include(package/package.cmake)
if(STRIDEWISE_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  set(STRIDEWISE_TEST_PYTHON ${Python_EXECUTABLE})
  add_python_tests(python PYTHONPATH=${PROJECT_BINARY_DIR}/python
                   HYPOTHESIS_STORAGE_DIRECTORY=${CMAKE_CURRENT_BINARY_DIR}/hypothesis)
  set_tests_properties(python PROPERTIES COST 950)
  add_python_tests(packaging)
  set_tests_properties(packaging PROPERTIES COST 1000)
endif()
