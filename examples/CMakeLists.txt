add_subdirectory(convolution)
add_subdirectory(hopper)
add_subdirectory(specialising)
set(examples convolution hopper specialising)
if(CMAKE_CUDA_COMPILER AND NOT CUDACOMPAT_SANITIZE)
  add_subdirectory(adopting)
  add_subdirectory(moving)
  list(APPEND examples adopting moving)
endif()

# Each checks its own result. Without a GPU it says why, and counts as skipped.
foreach(example IN LISTS examples)
  cudacompat_warnings(${example})
  if(NOT CMAKE_CROSSCOMPILING)
    add_test(NAME gpu.example.${example} COMMAND ${example})
    set_tests_properties(gpu.example.${example} PROPERTIES
      SKIP_REGULAR_EXPRESSION "(^|: )(No NVIDIA|The NVIDIA driver finds no|The driver library)")
  endif()
endforeach()
