include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cudacompat)

# nvcc links with an older compiler than ours, whose C++ library lacks some of what we call, as a
# customer's would. So unless ours is the system's, such a link gets it statically.
find_library(CUDACOMPAT_CXX_ARCHIVE libstdc++.a PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH)
mark_as_advanced(CUDACOMPAT_CXX_ARCHIVE)
set(pc_cxx -lstdc++)
if(CUDACOMPAT_CXX_ARCHIVE MATCHES "^/" AND NOT CUDACOMPAT_CXX_ARCHIVE MATCHES "^(/usr)?/lib"
   AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  string(REGEX MATCH "^[0-9]+" major ${CMAKE_CXX_COMPILER_VERSION})
  set(is_older "$<NOT:$<AND:$<CXX_COMPILER_ID:GNU>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,${major}>>>")
  target_link_libraries(cudacompat INTERFACE "$<INSTALL_INTERFACE:$<${is_older}:${CUDACOMPAT_CXX_ARCHIVE}>>")
  # With our own compiler too, CMake puts the folder of nvcc's host compiler on the library path.
  cmake_path(GET CUDACOMPAT_CXX_ARCHIVE PARENT_PATH cxx_folder)
  set(is_ours "$<VERSION_EQUAL:$<CXX_COMPILER_VERSION>,${CMAKE_CXX_COMPILER_VERSION}>")
  target_link_options(cudacompat INTERFACE
    "$<INSTALL_INTERFACE:$<${is_ours}:$<HOST_LINK:-L${cxx_folder}>>>"
    "$<INSTALL_INTERFACE:$<HOST_LINK:LINKER:--exclude-libs=libstdc++.a>>")
  set(pc_cxx ${CUDACOMPAT_CXX_ARCHIVE})
endif()

install(TARGETS cudacompat cudacompat_program EXPORT cudacompat)
install(DIRECTORY include/cudacompat TYPE INCLUDE)
install(EXPORT cudacompat NAMESPACE cudacompat:: FILE targets.cmake DESTINATION ${package_folder})
configure_file(cmake/cudacompat-config.cmake.in cudacompat-config.cmake @ONLY)
write_basic_package_version_file(cudacompat-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/cudacompat-config.cmake
  cmake/public_dependencies.cmake cmake/cudacompat_add_bundle.cmake
  cmake/cudacompat_use_runtime.cmake ${PROJECT_BINARY_DIR}/cudacompat-config-version.cmake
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

foreach(major IN LISTS cudacompat_runtime_majors)
  install(TARGETS cudacompat_runtime${major} EXPORT cudacompat)
  if(TARGET cudacompat_cudart${major})  # Off the loader's path, where it would serve every program.
    install(TARGETS cudacompat_cudart${major} EXPORT cudacompat DESTINATION ${CMAKE_INSTALL_LIBDIR}/cudacompat)
  endif()
  set(at @)
  file(CONFIGURE OUTPUT link${major}.rsp CONTENT
    "--gc-sections -Xlinker --undefined=cudacompatRuntime -Xlinker --exclude-libs=libcudacompat.a:libzstd.a:liblz4.a:libstdc++.a\n")
  install(FILES ${PROJECT_BINARY_DIR}/link${major}.rsp DESTINATION ${CMAKE_INSTALL_LIBDIR}/cudacompat)
  set(names cudacompat-runtime${major})
  if(cudacompat_runtime_majors MATCHES "^${major}")
    list(APPEND names cudacompat-runtime)
  endif()
  foreach(name IN LISTS names)
    configure_file(cmake/cudacompat-runtime.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endforeach()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "The cudacompat project")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libboost-dev, libzstd-dev, liblz4-dev")
  include(CPack)
endif()
