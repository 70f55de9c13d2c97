# cudacompat_use_runtime(<target> [MIN_DRIVER <version>] [OPTIONAL <name>...]): see docs/runtime.md.

# The build of the runtime for the toolkit that this project compiles with.
function(cudacompat_runtime_target result)
  set(version ${CMAKE_CUDA_COMPILER_TOOLKIT_VERSION} ${CUDAToolkit_VERSION})
  if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    set(version ${CMAKE_CUDA_COMPILER_VERSION})
  endif()
  string(REGEX MATCH "^[0-9]+" major "${version}")
  if(major AND NOT major MATCHES "^1[23]$")
    message(FATAL_ERROR "cudacompat_use_runtime: this release knows the objects of nvcc 12 and 13, "
                        "and the project uses CUDA ${major}.")
  elseif(NOT TARGET cudacompat::runtime${major})
    message(FATAL_ERROR "cudacompat_use_runtime: cudacompat was built without the headers of CUDA "
                        "${major}; add a toolkit of 12.9 or 13 to its CUDACOMPAT_RUNTIME_TOOLKITS.")
  endif()
  set(${result} cudacompat::runtime${major} PARENT_SCOPE)
endfunction()

function(cudacompat_use_runtime target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MIN_DRIVER" "OPTIONAL")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "cudacompat_use_runtime: cannot use these arguments: "
                        "${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}")
  elseif(arg_OPTIONAL AND NOT arg_MIN_DRIVER)
    message(FATAL_ERROR "cudacompat_use_runtime: OPTIONAL makes exceptions to MIN_DRIVER, which is not given.")
  endif()
  cudacompat_runtime_target(runtime)
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY None CUDACOMPAT_RUNTIME ${runtime}
    CUDACOMPAT_MIN_DRIVER "${arg_MIN_DRIVER}" CUDACOMPAT_OPTIONAL "${arg_OPTIONAL}")
  # Deferred, so that it sees the libraries and architectures that the target is given later.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL cudacompat_finish_runtime [[${target}]])")
endfunction()

# Puts ours first in this list of libraries, in place of NVIDIA's.
function(cudacompat_replace_runtime target property runtime)
  get_property(libraries TARGET ${target} PROPERTY ${property})
  list(TRANSFORM libraries REPLACE "CUDA::cudart(_static)?(>?)$" "CUDA::toolkit\\2")
  list(FILTER libraries EXCLUDE REGEX "(^|^-l|/lib|/|:)cudart(_static)?(\\.(a|lib|so[.0-9]*))?>?$")
  # Dynamic parallelism needs it, and CMake adds it only together with NVIDIA's runtime.
  find_library(CUDACOMPAT_DEVICE_RUNTIME cudadevrt NO_DEFAULT_PATH PATHS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES}
               ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES})
  mark_as_advanced(CUDACOMPAT_DEVICE_RUNTIME)
  if(CUDACOMPAT_DEVICE_RUNTIME AND property STREQUAL "LINK_LIBRARIES")
    list(APPEND libraries ${CUDACOMPAT_DEVICE_RUNTIME})
  endif()
  set_property(TARGET ${target} PROPERTY ${property} ${runtime} ${libraries})
endfunction()

# A cubin needs a driver of its toolkit's major, so each architecture gets its PTX too.
function(cudacompat_add_ptx target)
  get_property(architectures TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  if(architectures MATCHES "^(all|all-major|native)$")
    string(TOUPPER "CMAKE_CUDA_ARCHITECTURES_${architectures}" expansion)
    string(REPLACE "-" "_" expansion ${expansion})
    if(${expansion} MATCHES "^[0-9]")
      set(architectures ${${expansion}})
    endif()
  endif()
  if(architectures)
    list(TRANSFORM architectures REPLACE "-real$" "")
    list(REMOVE_DUPLICATES architectures)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES ${architectures})
  endif()
endfunction()

function(cudacompat_finish_runtime target)
  get_target_property(type ${target} TYPE)
  get_target_property(runtime ${target} CUDACOMPAT_RUNTIME)
  get_property(min_driver TARGET ${target} PROPERTY CUDACOMPAT_MIN_DRIVER)
  get_property(optional TARGET ${target} PROPERTY CUDACOMPAT_OPTIONAL)
  cudacompat_replace_runtime(${target} LINK_LIBRARIES ${runtime})
  set(audited $<TARGET_FILE:${target}>)
  if(type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
    cudacompat_replace_runtime(${target} INTERFACE_LINK_LIBRARIES ${runtime})
    list(APPEND audited $<TARGET_FILE:${runtime}>)
  endif()
  if(NOT min_driver)
    return()
  elseif(type STREQUAL "OBJECT_LIBRARY")
    message(FATAL_ERROR "cudacompat_use_runtime: ${target} is an object library, which has no file "
                        "to check; give MIN_DRIVER to the target that links it.")
  endif()
  cudacompat_add_ptx(${target})
  cudacompat_host_program(program)
  cudacompat_toolkit_arguments(toolkits)
  list(TRANSFORM optional PREPEND "--optional=")
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND "${program}" audit ${audited} --skip-bundles --min-driver ${min_driver} ${toolkits} ${optional})
endfunction()
