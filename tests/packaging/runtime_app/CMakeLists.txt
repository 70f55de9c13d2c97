# A user's CUDA project that adopts the runtime.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 86-real)
project(user LANGUAGES CXX CUDA)
find_package(cudacompat 0.1 REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_library(archive STATIC kernels.cu)
cudacompat_use_runtime(archive MIN_DRIVER 470)
add_executable(with_archive main.cpp)
target_link_libraries(with_archive PRIVATE archive)

add_library(plug_in SHARED kernels.cu)
target_link_libraries(plug_in CUDA::cudart)
cudacompat_use_runtime(plug_in MIN_DRIVER 470)
add_executable(host host.cpp)
target_link_libraries(host PRIVATE ${CMAKE_DL_LIBS})

add_executable(linked main.cpp kernels.cu)
cudacompat_use_runtime(linked MIN_DRIVER 470)
set_target_properties(linked PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

foreach(target broken_promise guarded)
  add_executable(${target} EXCLUDE_FROM_ALL main.cpp kernels.cu too_new.cu)
endforeach()
cudacompat_use_runtime(broken_promise MIN_DRIVER 470)
cudacompat_use_runtime(guarded MIN_DRIVER 470 OPTIONAL cudaStreamGetId "newer::*")
