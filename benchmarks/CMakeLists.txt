set(CUDACOMPAT_BENCHMARK_SM 90 CACHE STRING "The GPU that the benchmarks are built for")
set(CUDACOMPAT_WORKLOADS small large constant realistic huge CACHE STRING "The workloads to build")
set(CUDACOMPAT_PROJECTS filter suite CACHE STRING "The projects on which to time the API")

find_package(benchmark REQUIRED)
find_package(CUDAToolkit REQUIRED)
find_package(Python3 REQUIRED)
set(CMAKE_CUDA_ARCHITECTURES ${CUDACOMPAT_BENCHMARK_SM})
set(here ${CMAKE_CURRENT_BINARY_DIR})

function(use_workload name workload)
  target_compile_definitions(${name} PRIVATE
    WORKLOAD_SOURCE="${here}/${workload}.cu" WORKLOAD_LIST="${here}/${workload}.inc")
  add_dependencies(${name} ${workload}_source)
endfunction()

function(add_benchmark name source workload)
  add_executable(${name} ${source})
  cudacompat_warnings(${name})
  target_link_libraries(${name} PRIVATE CUDA::cuda_driver ${ARGN})
  use_workload(${name} ${workload})
  set_target_properties(${name} PROPERTIES SKIP_BUILD_RPATH ON)  # It would name the driver's stub.
endfunction()

foreach(workload IN LISTS CUDACOMPAT_WORKLOADS)
  add_custom_command(OUTPUT ${workload}.cu ${workload}.inc DEPENDS workloads.py
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/workloads.py ${workload} ${here})
  add_custom_target(${workload}_source DEPENDS ${workload}.cu)

  add_library(${workload}_bundle STATIC)
  add_dependencies(${workload}_bundle ${workload}_source)
  cudacompat_add_bundle(${workload}_bundle NAME workload SOURCES ${here}/${workload}.cu EMBED_SOURCE)
  add_benchmark(${workload}_cudacompat start_cudacompat.cpp ${workload} ${workload}_bundle)
  # CUDA_FORCE_PTX_JIT would not do: it also bypasses the driver's cache.
  foreach(kind "" _ptx)
    set(objects ${workload}_objects${kind})
    add_library(${objects} OBJECT start_runtime.cu)
    use_workload(${objects} ${workload})
    if(kind)
      set_target_properties(${objects} PROPERTIES CUDA_ARCHITECTURES ${CUDACOMPAT_BENCHMARK_SM}-virtual)
    endif()
    add_benchmark(${workload}_runtime${kind} $<TARGET_OBJECTS:${objects}> ${workload} CUDA::cudart_static)
    add_benchmark(${workload}_our_runtime${kind} $<TARGET_OBJECTS:${objects}> ${workload})
    cudacompat_use_runtime(${workload}_our_runtime${kind})
  endforeach()
endforeach()

add_benchmark(start_driver start_driver.cpp small CUDA::nvrtc)
add_benchmark(hot_path hot_path.cu small small_bundle benchmark::benchmark)

add_benchmark(runtime_calls runtime_calls.cu small benchmark::benchmark)
add_benchmark(our_runtime_calls runtime_calls.cu small benchmark::benchmark)
cudacompat_use_runtime(our_runtime_calls)

add_library(sorting_objects OBJECT sorting.cu)
set_target_properties(sorting_objects PROPERTIES CUDA_ARCHITECTURES 75-virtual)
add_benchmark(sorting $<TARGET_OBJECTS:sorting_objects> small benchmark::benchmark CUDA::cudart_static)
add_benchmark(our_sorting $<TARGET_OBJECTS:sorting_objects> small benchmark::benchmark)
cudacompat_use_runtime(our_sorting)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS projects.py)
foreach(project IN LISTS CUDACOMPAT_PROJECTS)
  execute_process(COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/projects.py ${project}
                          ${here}/${project} COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB sources ${here}/${project}/*.cu)
  set(name ${project}_features)
  add_benchmark(${name} "features.cu;${sources}" small benchmark::benchmark)
  cudacompat_add_bundle(${name} NAME project SOURCES ${sources}
                        ARCHITECTURES 75 ${CUDACOMPAT_BENCHMARK_SM})
  target_compile_definitions(${name} PRIVATE PROJECT_BUNDLE="${here}/${name}.bundles/project.ccb"
                             PROJECT_FLOATS=$<IF:$<STREQUAL:${project},filter>,128,16777216>)
endforeach()
