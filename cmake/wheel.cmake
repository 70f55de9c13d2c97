# What pyproject.toml packs: the program, and the shared runtimes for its `run`. It has to start on
# a machine that has none of our libraries, and an older C++ library.

add_custom_target(wheel_contents DEPENDS cudacompat_program)
install(TARGETS cudacompat_program DESTINATION ${SKBUILD_SCRIPTS_DIR})
foreach(major IN LISTS cudacompat_runtime_majors)
  if(TARGET cudacompat_cudart${major})
    add_dependencies(wheel_contents cudacompat_cudart${major})
    install(TARGETS cudacompat_cudart${major} DESTINATION ${SKBUILD_DATA_DIR}/${CMAKE_INSTALL_LIBDIR}/cudacompat)
  endif()
endforeach()

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(archiving REQUIRED libarchive libcrypto zlib)
  # The C library's stay shared, and we use no part of libarchive that needs the last two.
  list(FILTER archiving_STATIC_LIBRARIES EXCLUDE REGEX "^(c|m|dl|pthread|acl|xml2)$")
  list(TRANSFORM archiving_STATIC_LIBRARIES REPLACE ".+" "-l:lib\\0.a")
  set_property(TARGET cudacompat_program PROPERTY LINK_LIBRARIES cudacompat ${archiving_STATIC_LIBRARIES})
  target_link_options(cudacompat_program PRIVATE -static-libstdc++ -static-libgcc)
endif()
