include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stridewise)

install(TARGETS stridewise EXPORT stridewise_targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT stridewise_targets NAMESPACE stridewise:: FILE stridewise-targets.cmake
        DESTINATION ${package_dir})
if(STRIDEWISE_HAS_COMMAND)
  install(TARGETS stridewise_cli)
endif()

configure_package_config_file(cmake/stridewise-config.cmake.in stridewise-config.cmake
                              INSTALL_DESTINATION ${package_dir})
# A later release runs every program written for an earlier one.
write_basic_package_version_file(stridewise-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/stridewise-config.cmake
              ${PROJECT_BINARY_DIR}/stridewise-config-version.cmake
        DESTINATION ${package_dir})
