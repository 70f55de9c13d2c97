# What an app needs beside libcudacompat: Boost.Outcome's headers, zstd and LZ4. This file is
# installed with the package. What is not found is added to `cudacompat_missing`.

find_package(Threads REQUIRED)
set(cudacompat_missing)

function(cudacompat_find_header variable header package)
  find_path(${variable} ${header} HINTS ${Boost_INCLUDE_DIR} ${BOOST_ROOT} PATH_SUFFIXES include)
  mark_as_advanced(${variable})
  if(NOT ${variable})
    set(cudacompat_missing ${cudacompat_missing} ${package} PARENT_SCOPE)
  endif()
endfunction()

# An app must start on any machine, so it gets the static archive wherever there is one. Set
# CUDACOMPAT_ZSTD_LIBRARY or CUDACOMPAT_LZ4_LIBRARY to link another copy.
function(cudacompat_import_codec name)
  string(TOUPPER "CUDACOMPAT_${name}_LIBRARY" library)
  find_library(${library} NAMES lib${name}.a ${name}_static lib${name}_static ${name} lib${name})
  mark_as_advanced(${library})
  if(NOT ${library})
    set(cudacompat_missing ${cudacompat_missing} lib${name}-dev PARENT_SCOPE)
    return()
  endif()
  add_library(cudacompat::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(cudacompat::${name} INTERFACE ${${library}})
  # A shared library must not export it: an archive built for programs crashes when its own calls
  # go through the dynamic linker.
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(cudacompat::${name} INTERFACE
      "$<HOST_LINK:LINKER:--exclude-libs=lib${name}.a>")
  endif()
endfunction()

function(cudacompat_missing_message result)
  list(REMOVE_DUPLICATES cudacompat_missing)
  list(JOIN cudacompat_missing " " packages)
  set(${result} "cudacompat needs these Debian packages, or the same libraries under \
CMAKE_PREFIX_PATH:\n ${packages}" PARENT_SCOPE)
endfunction()

cudacompat_find_header(CUDACOMPAT_BOOST_INCLUDE boost/outcome/basic_result.hpp libboost-dev)
if(CUDACOMPAT_BOOST_INCLUDE AND NOT TARGET cudacompat::outcome)
  add_library(cudacompat::outcome INTERFACE IMPORTED GLOBAL)
  target_include_directories(cudacompat::outcome INTERFACE ${CUDACOMPAT_BOOST_INCLUDE})
endif()
foreach(codec zstd lz4)
  if(NOT TARGET cudacompat::${codec})
    cudacompat_import_codec(${codec})
  endif()
endforeach()
