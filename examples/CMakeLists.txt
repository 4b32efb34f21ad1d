# Each example checks its own result, and is run as a test.
foreach(name first_program records)
  add_executable(${name} ${name}.cpp)
  stridewise_own_target(${name})
  target_link_libraries(${name} PRIVATE stridewise::stridewise)
  add_test(NAME example.${name} COMMAND ${name})
endforeach()
