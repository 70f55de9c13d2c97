include(${CMAKE_CURRENT_LIST_DIR}/public_dependencies.cmake)

# These are needed only to build cudacompat itself.
cudacompat_find_header(CUDACOMPAT_ZSTD_INCLUDE zstd.h libzstd-dev)
cudacompat_find_header(CUDACOMPAT_LZ4_INCLUDE lz4.h liblz4-dev)
cudacompat_find_header(CUDACOMPAT_XXHASH_INCLUDE xxhash.h libxxhash-dev)
cudacompat_find_header(CUDACOMPAT_JSON_INCLUDE nlohmann/json.hpp nlohmann-json3-dev)
cudacompat_find_header(CUDACOMPAT_CLI11_INCLUDE CLI/CLI.hpp libcli11-dev)
# Only the program links these.
set(program_packages LibArchive ZLIB OpenSSL)
set(program_libraries libarchive-dev zlib1g-dev libssl-dev)
foreach(package library IN ZIP_LISTS program_packages program_libraries)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    list(APPEND cudacompat_missing ${library})
  endif()
endforeach()
if(cudacompat_missing)
  cudacompat_missing_message(sentence)
  message(FATAL_ERROR "${sentence}")
endif()
set(CUDACOMPAT_PRIVATE_INCLUDES
    ${CUDACOMPAT_ZSTD_INCLUDE} ${CUDACOMPAT_LZ4_INCLUDE} ${CUDACOMPAT_XXHASH_INCLUDE}
    ${CUDACOMPAT_JSON_INCLUDE} ${CUDACOMPAT_CLI11_INCLUDE})
