# These programs are built as users build theirs, and run under NVIDIA's runtime and ours.
find_package(CUDAToolkit REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cu)
set(whole_sources ${sources})
list(FILTER whole_sources EXCLUDE REGEX "linked.cu$")
set(leniently -w -std=c++17)

# Each links libcudart.so, so that the loader's path picks the runtime.
function(add_api_program name nvcc)
  cmake_parse_arguments(arg "" "" "SOURCES;OPTIONS" ${ARGN})
  set(objects)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(GET source STEM stem)
    list(APPEND objects ${CMAKE_CURRENT_BINARY_DIR}/${name}.${stem}.o)
    add_custom_command(OUTPUT ${name}.${stem}.o DEPENDS ${source} say.cuh
      COMMAND ${nvcc} ${leniently} ${arg_OPTIONS} -c ${source} -o ${name}.${stem}.o VERBATIM)
  endforeach()
  add_custom_command(OUTPUT ${name} DEPENDS ${objects}
    COMMAND ${nvcc} ${leniently} ${arg_OPTIONS} ${objects} --cudart shared ${CUDA_cuda_driver_LIBRARY} -o ${name} VERBATIM)
  add_custom_command(OUTPUT ${name}.so DEPENDS plug_in/plug_in.cu VERBATIM
    COMMAND ${nvcc} ${leniently} ${arg_OPTIONS} -shared -Xcompiler -fPIC --cudart shared
            ${CMAKE_CURRENT_SOURCE_DIR}/plug_in/plug_in.cu -o ${name}.so)
  add_custom_target(${name}_program ALL DEPENDS ${name} ${name}.so)
  set(programs ${programs} ${name} PARENT_SCOPE)
endfunction()

set(both_kinds "-gencode=arch=compute_75,code=[sm_90,compute_75]")
add_api_program(api ${CMAKE_CUDA_COMPILER} SOURCES ${whole_sources} OPTIONS ${both_kinds})
add_api_program(api_linked_per_thread ${CMAKE_CUDA_COMPILER} SOURCES ${sources}
                OPTIONS ${both_kinds} -rdc=true --default-stream=per-thread)
if(CUDACOMPAT_COMPONENTS)
  set(nvcc_12 ${CUDACOMPAT_COMPONENTS}/cuda-12.9/bin/nvcc)
  add_api_program(api_12 ${nvcc_12} SOURCES ${whole_sources} OPTIONS ${both_kinds})
  add_api_program(api_12_linked_per_thread ${nvcc_12} SOURCES ${sources}
                  OPTIONS ${both_kinds} -rdc=true --default-stream=per-thread)
endif()

add_test_program(gpu_runtime SOURCES ../../gpu/main.cpp differential_test.cpp LIBRARIES test_support)
add_test_program(recorded SOURCES answers_test.cpp LIBRARIES test_main)
list(JOIN programs " " programs)
foreach(target gpu_runtime_tests recorded_tests)
  target_compile_definitions(${target} PRIVATE TEST_API_PROGRAMS="${programs}"
    TEST_API_DIR="${CMAKE_CURRENT_BINARY_DIR}" TEST_COMPONENTS_DIR="${CUDACOMPAT_COMPONENTS}"
    TEST_NVIDIA_RUNTIME="${CUDA_cudart_LIBRARY}" TEST_OUR_RUNTIME="$<TARGET_FILE:cudacompat_cudart13>")
endforeach()
