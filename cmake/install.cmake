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

file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE pc_dl)
set(pc_codecs "${CUDACOMPAT_ZSTD_LIBRARY} ${CUDACOMPAT_LZ4_LIBRARY}")
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")  # See public_dependencies.cmake.
  string(APPEND pc_codecs " -Wl,--exclude-libs=libzstd.a:liblz4.a")
endif()
configure_file(cmake/cudacompat.pc.in cudacompat.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cudacompat.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "The cudacompat project")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libboost-dev, libzstd-dev, liblz4-dev")
  include(CPack)
endif()
