# A user's project, which gets cudacompat in the way that HOW names.
cmake_minimum_required(VERSION 4.4)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)  # CMake's own -Wl,--dependency-file breaks at a comma.
project(user LANGUAGES CXX)
enable_testing()

if(HOW STREQUAL "subdirectory")
  add_subdirectory(${FROM} _deps/cudacompat-build)
elseif(HOW STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(cudacompat GIT_REPOSITORY file://${FROM} GIT_TAG main)
  FetchContent_MakeAvailable(cudacompat)
else()
  find_package(cudacompat 0.1 REQUIRED)
endif()

add_library(kernels SHARED library.cpp)
cudacompat_add_bundle(kernels NAME mine SOURCES kernel.cu ARCHITECTURES 86 MIN_DRIVER 470
                      INCLUDE_DIRECTORIES include DEFINITIONS "TEXT=\"a, b\"")
add_executable(app main.cpp)
target_link_libraries(app kernels)

add_executable(from_below EXCLUDE_FROM_ALL main.cpp library.cpp)
add_subdirectory("with,comma")
cudacompat_add_bundle(from_above NAME others IMAGES ready.ptx MIN_DRIVER 470)

# It links a runtime that breaks the promise.
find_package(CUDAToolkit REQUIRED)
add_executable(broken_promise EXCLUDE_FROM_ALL main.cpp library.cpp)
target_link_libraries(broken_promise PRIVATE CUDA::cudart_static)
target_link_options(broken_promise PRIVATE LINKER:-u,cudaFree)
cudacompat_add_bundle(broken_promise NAME mine IMAGES ready.ptx MIN_DRIVER 470)
