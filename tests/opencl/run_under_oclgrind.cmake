# Runs the tests of PROGRAM that match FILTER, and fails if Oclgrind writes to LOG. It reports
# nothing through the exit status.
file(REMOVE ${LOG})
set(ENV{OCLGRIND_LOG} ${LOG})
execute_process(COMMAND ${PROGRAM} --gtest_filter=${FILTER} COMMAND_ERROR_IS_FATAL ANY)
file(READ ${LOG} findings LIMIT 8000)
if(NOT findings STREQUAL "")
  message(FATAL_ERROR "Oclgrind found faults:\n${findings}")
endif()
