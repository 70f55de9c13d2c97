cmake_minimum_required(VERSION 4.4)
project(cudacompat VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Runs the best GPU code that the installed CUDA driver and GPU can take")

option(CUDACOMPAT_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(CUDACOMPAT_BENCHMARKS "Build the benchmarks" OFF)
option(CUDACOMPAT_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(CUDACOMPAT_WERROR "Treat warnings in this project as errors" OFF)

set(CUDACOMPAT_RUNTIME_TOOLKITS "" CACHE STRING
    "A toolkit's folder for each major of CUDA that the runtime serves; by default, that of nvcc")
set(CUDACOMPAT_SANITIZE "" CACHE STRING "With clang: address,undefined or thread")
set(CUDACOMPAT_COMPONENTS "" CACHE PATH "The old components that ./dev test --matrix fetches")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_STANDARD 23)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  # Within a user's project the compiler may have to be one that nvcc accepts, and those are older.
  # So is MinGW's.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16
     AND NOT CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "cudacompat needs GCC 16, and this is ${CMAKE_CXX_COMPILER_VERSION}.")
  endif()
endif()

if(CUDACOMPAT_SANITIZE)
  set(sanitize -fsanitize=${CUDACOMPAT_SANITIZE} -fno-sanitize-recover=all)
  string(REPLACE "," "$<COMMA>" for_linking "${sanitize}")
  add_link_options("$<HOST_LINK:${for_linking}>")
  if(CUDACOMPAT_SANITIZE MATCHES "address")
    list(APPEND sanitize -fsanitize=fuzzer-no-link)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitize}>")
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/warnings.cmake)
include(cmake/cudacompat_add_bundle.cmake)
include(cmake/cudacompat_use_runtime.cmake)

add_subdirectory(src)

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  include(cmake/wheel.cmake)
elseif(CUDACOMPAT_INSTALL)
  include(cmake/install.cmake)
endif()
# Only to compare with the CUDA runtime and to work beside it: a bundle needs no CUDA language.
if((CUDACOMPAT_TESTS OR CUDACOMPAT_BENCHMARKS) AND NOT CMAKE_CROSSCOMPILING)
  set(CMAKE_CUDA_ARCHITECTURES 75)
  set(CMAKE_CUDA_STANDARD 20)
  enable_language(CUDA)
  set(toolkit_folder ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT})
endif()
if(CUDACOMPAT_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(CUDACOMPAT_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
