# Whole processes on the simulated driver.
find_package(CUDAToolkit REQUIRED)

add_executable(app app.cpp)
target_link_libraries(app PRIVATE test_bundles ${CMAKE_DL_LIBS})
foreach(plug_in plug_in_a plug_in_b)
  add_library(${plug_in} MODULE plug_in.cpp)
  cudacompat_add_bundle(${plug_in} NAME kernels IMAGES ../images/nvrtc11.8.sm_86.cubin)
  # Unique symbols would keep it loaded.
  target_compile_options(${plug_in} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
endforeach()
target_compile_definitions(app PRIVATE
  TEST_PLUG_IN_A="$<TARGET_FILE:plug_in_a>" TEST_PLUG_IN_B="$<TARGET_FILE:plug_in_b>")

foreach(target existing relocatable)
  add_executable(${target} existing.cu)
  target_link_libraries(${target} PRIVATE cudacompat)
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES 80 LINKER_LANGUAGE CXX)
endforeach()
set_target_properties(relocatable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_executable(adopted existing.cu)
cudacompat_use_runtime(adopted)
set_target_properties(adopted PROPERTIES CUDA_ARCHITECTURES "80;86-real" LINKER_LANGUAGE CXX)

add_library(faulty_files MODULE faulty_files.cpp)
add_library(faulty_nvrtc MODULE faulty_nvrtc.cpp)
target_compile_options(faulty_nvrtc PRIVATE ${abi_only})
target_compile_options(faulty_files PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=all>)
foreach(target app plug_in_a plug_in_b faulty_files faulty_nvrtc)
  cudacompat_warnings(${target})
endforeach()

set(is_sanitized false)
if(CUDACOMPAT_SANITIZE)
  set(is_sanitized true)
endif()
add_test_program(process SOURCES cache_test.cpp process_test.cpp LIBRARIES test_main)
add_dependencies(app plug_in_a plug_in_b simulated_driver)
target_compile_definitions(process_tests PRIVATE
  TEST_IS_SANITIZED=${is_sanitized} TEST_RELOCATABLE="$<TARGET_FILE:relocatable>"
  TEST_APP="$<TARGET_FILE:app>" TEST_EXISTING="$<TARGET_FILE:existing>"
  TEST_ADOPTED="$<TARGET_FILE:adopted>" TEST_DEMO="$<TARGET_FILE:convolution>" TEST_DRIVER_STUB="${CUDA_cuda_driver_LIBRARY}"
  TEST_FAULTY_FILES="$<TARGET_FILE:faulty_files>" TEST_FAULTY_NVRTC="$<TARGET_FILE:faulty_nvrtc>")
