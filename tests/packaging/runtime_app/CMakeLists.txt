# A user's CUDA project that adopts the runtime.
cmake_minimum_required(VERSION 4.4)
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

# A library in another directory gets PTX from its user's promise, and is checked with it.
add_subdirectory(libraries)
foreach(library in_objects relocatable unadopted)
  add_executable(with_${library} main.cpp)
  target_link_libraries(with_${library} PRIVATE CUDA::cudart ${library})
  cudacompat_use_runtime(with_${library} MIN_DRIVER 470)
endforeach()
set_target_properties(with_relocatable PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
set_target_properties(with_unadopted PROPERTIES EXCLUDE_FROM_ALL ON)

add_executable(host_only main.cpp)
target_link_libraries(host_only PRIVATE plug_in)
cudacompat_use_runtime(host_only MIN_DRIVER 470)

add_library(on_shared SHARED kernels.cu)
cudacompat_use_runtime(on_shared SHARED MIN_DRIVER 470)

add_library(early SHARED kernels.cu early.cu)
set_target_properties(early PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
cudacompat_use_runtime(early MIN_DRIVER 470)
add_executable(with_early main.cpp)
target_link_libraries(with_early PRIVATE early)

add_executable(with_conditional EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(with_conditional PRIVATE $<$<PLATFORM_ID:Linux>:unadopted>)
cudacompat_use_runtime(with_conditional MIN_DRIVER 470)
add_executable(without_conditional main.cpp)
target_link_libraries(without_conditional PRIVATE plug_in $<$<BOOL:OFF>:unadopted>)
cudacompat_use_runtime(without_conditional MIN_DRIVER 470)
