# Runs the tests of PROGRAM that match FILTER, and fails if Oclgrind writes to LOG. It reports
# nothing through the exit status. Also fails unless each of KERNELS has been started.
file(REMOVE ${LOG})
file(WRITE ${LOG}.kernels "")
set(ENV{OCLGRIND_LOG} ${LOG})
set(ENV{FAKE_DRIVER_KERNELS} ${LOG}.kernels)
execute_process(COMMAND ${PROGRAM} --gtest_filter=${FILTER} COMMAND_ERROR_IS_FATAL ANY)
file(READ ${LOG} findings LIMIT 8000)
if(NOT findings STREQUAL "")
  message(FATAL_ERROR "Oclgrind found faults:\n${findings}")
endif()

file(STRINGS ${LOG}.kernels started)
list(REMOVE_ITEM KERNELS "" ${started})
if(KERNELS)
  message(FATAL_ERROR "No test started these kernels: ${KERNELS}")
endif()
