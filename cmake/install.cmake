include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cudacompat)
install(TARGETS cudacompat cudacompat_program EXPORT cudacompat)
install(DIRECTORY include/cudacompat TYPE INCLUDE)
install(EXPORT cudacompat NAMESPACE cudacompat:: FILE targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(cudacompat-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  cmake/cudacompat-config.cmake cmake/public_dependencies.cmake cmake/cudacompat_add_bundle.cmake
  ${PROJECT_BINARY_DIR}/cudacompat-config-version.cmake
  DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)
