# These run on a real GPU, and are reported as skipped where there is none.
set(whole ${CMAKE_CURRENT_BINARY_DIR}/shared_state_whole.fatbin)
add_custom_command(OUTPUT ${whole} DEPENDS ../kernels/shared_state.cu
  COMMAND ${CMAKE_CUDA_COMPILER} --fatbin -arch=all-major -o ${whole}
          ${CMAKE_CURRENT_SOURCE_DIR}/../kernels/shared_state.cu)
add_library(gpu_bundles STATIC)
cudacompat_add_bundle(gpu_bundles NAME shared_state_whole IMAGES ${whole})
cudacompat_add_bundle(gpu_bundles NAME launches SOURCES ../kernels/launches.cu ARCHITECTURES 75 90)

cudacompat_add_bundle(gpu_bundles NAME copies SOURCES ../kernels/parameters.cu ../kernels/large_tiles.cu
                      ARCHITECTURES 80)
cudacompat_add_bundle(gpu_bundles NAME tuned SOURCES ../kernels/tuned.cu ARCHITECTURES 75 90
                      EMBED_SOURCE OPTIONS -Xptxas -maxrregcount=40 -fmad=false)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp *_test.cu)
add_test_program(gpu SOURCES main.cpp ${sources}
                 LIBRARIES test_support test_bundles gpu_bundles generator)
target_compile_options(gpu_tests PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--default-stream=per-thread>
                       $<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>)

add_test(NAME gpu.as_driver_470 COMMAND gpu_tests --source-file-exclude=*generated_test*,*rewrites_test*)
set_tests_properties(gpu.as_driver_470 PROPERTIES
  SKIP_RETURN_CODE 77 ENVIRONMENT CUDACOMPAT_MAX_DRIVER=470)
# They watch the GPU's free memory, which every other process on it changes.
set_tests_properties(gpu.contexts gpu.as_driver_470 PROPERTIES RUN_SERIAL ON)

foreach(name gpu_whole gpu_linked)
  add_test_program(${name} SOURCES main.cpp own_runtime/own_runtime_test.cu LIBRARIES test_support test_bundles)
  cudacompat_use_runtime(${name}_tests)
  add_test(NAME ${name}.as_driver_470 COMMAND ${name}_tests)
  set_tests_properties(${name}.as_driver_470 PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT CUDACOMPAT_MAX_DRIVER=470)
endforeach()
set_target_properties(gpu_linked_tests PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
