# cudacompat_add_bundle(<target> NAME <name> ...): see docs/cmake.md.

function(cudacompat_object_format result)
  string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
  string(REGEX REPLACE "^(amd64|x64)$" "x86_64" processor "${processor}")
  string(REGEX REPLACE "^arm64$" "aarch64" processor "${processor}")
  if(WIN32)
    set(${result} coff-${processor} PARENT_SCOPE)
  else()
    set(${result} elf-${processor} PARENT_SCOPE)
  endif()
endfunction()

# The cudacompat program that can run on the build machine.
function(cudacompat_host_program result)
  if(CMAKE_CROSSCOMPILING)
    find_program(CUDACOMPAT_PROGRAM cudacompat NO_CMAKE_FIND_ROOT_PATH)
    if(NOT CUDACOMPAT_PROGRAM)
      message(FATAL_ERROR "A cross build needs the cudacompat program built for this machine: "
                          "put it on PATH, or set CUDACOMPAT_PROGRAM.")
    endif()
  endif()
  if(CUDACOMPAT_PROGRAM)
    set(${result} "${CUDACOMPAT_PROGRAM}" PARENT_SCOPE)
  else()
    set(${result} $<TARGET_FILE:cudacompat::program> PARENT_SCOPE)
  endif()
endfunction()

# The --toolkit arguments for the folders given, else for the toolkit that the project uses.
function(cudacompat_toolkit_arguments result)
  set(toolkits ${ARGN})
  if(NOT toolkits AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    set(toolkits "${CMAKE_CUDA_COMPILER}")
  elseif(NOT toolkits AND CUDAToolkit_NVCC_EXECUTABLE)
    set(toolkits "${CUDAToolkit_NVCC_EXECUTABLE}")
  elseif(NOT toolkits AND CUDAToolkit_ROOT)
    set(toolkits "${CUDAToolkit_ROOT}")
  endif()
  set(arguments)
  foreach(toolkit IN LISTS toolkits)
    cmake_path(ABSOLUTE_PATH toolkit NORMALIZE)
    list(APPEND arguments "--toolkit=${toolkit}")
  endforeach()
  set(${result} "${arguments}" PARENT_SCOPE)
endfunction()

function(cudacompat_add_bundle target)
  set(lists SOURCES IMAGES ARCHITECTURES TOOLKITS INSTANTIATE INCLUDE_DIRECTORIES DEFINITIONS
            RUN_TIME_DEFINITIONS OPTIONS)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED_SOURCE" "NAME;MIN_DRIVER;JOBS" "${lists}")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cudacompat_add_bundle: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_NAME MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "cudacompat_add_bundle: NAME becomes a C++ variable, and "
                        "\"${arg_NAME}\" cannot be one.")
  elseif(NOT arg_SOURCES AND NOT arg_IMAGES)
    message(FATAL_ERROR "cudacompat_add_bundle: give SOURCES, IMAGES or both.")
  endif()

  set(inputs)
  foreach(input IN LISTS arg_SOURCES arg_IMAGES)
    cmake_path(ABSOLUTE_PATH input NORMALIZE)
    list(APPEND inputs "${input}")
  endforeach()
  if(NOT DEFINED arg_ARCHITECTURES AND arg_SOURCES AND CMAKE_CUDA_ARCHITECTURES)
    set(arg_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})
  endif()
  if(CMAKE_CUDA_HOST_COMPILER)
    list(PREPEND arg_OPTIONS "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
  endif()

  cudacompat_toolkit_arguments(arguments ${arg_TOOLKITS})
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    if(folder MATCHES "^\\$<")
      list(APPEND arguments "$<$<NOT:$<STREQUAL:${folder},>>:-I$<JOIN:${folder},$<SEMICOLON>-I>>")
    else()
      cmake_path(ABSOLUTE_PATH folder NORMALIZE)
      list(APPEND arguments "-I${folder}")
    endif()
  endforeach()
  foreach(definition IN LISTS arg_DEFINITIONS)
    if(definition MATCHES "^\\$<")
      list(APPEND arguments "$<$<BOOL:${definition}>:-D$<JOIN:${definition},$<SEMICOLON>-D>>")
    else()
      string(REGEX REPLACE "^-D" "" definition "${definition}")
      list(APPEND arguments "-D${definition}")
    endif()
  endforeach()
  list(TRANSFORM arg_ARCHITECTURES PREPEND "--architectures=" OUTPUT_VARIABLE architectures)
  list(TRANSFORM arg_INSTANTIATE PREPEND "--instantiate=")
  list(TRANSFORM arg_RUN_TIME_DEFINITIONS PREPEND "--run-time-definition=")
  list(APPEND arguments ${architectures} ${arg_INSTANTIATE} ${arg_RUN_TIME_DEFINITIONS})
  if(arg_MIN_DRIVER)
    list(APPEND arguments "--min-driver=${arg_MIN_DRIVER}")
  endif()
  if(arg_JOBS)
    list(APPEND arguments "--jobs=${arg_JOBS}")
  endif()
  if(arg_EMBED_SOURCE)
    list(APPEND arguments --embed-source)
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.bundles")
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(is_multi_config)
    string(APPEND folder "/$<CONFIG>")
  endif()
  set(stem "${folder}/${arg_NAME}")
  set(object "${stem}_data.o")
  if(WIN32)
    set(object "${stem}_data.obj")
  endif()
  cudacompat_object_format(object_format)
  cudacompat_host_program(program)
  add_custom_command(
    OUTPUT "${stem}.ccb" "${stem}.cpp" "${object}"
    BYPRODUCTS "${stem}.hpp"
    COMMAND "${program}" pack ${inputs} --name ${arg_NAME} -o "${stem}.ccb" --embed "${folder}"
            --object-format ${object_format} --depfile "${stem}.d" --reuse "${folder}/steps"
            ${arguments} -- ${arg_OPTIONS}
    DEPENDS "${program}" ${inputs}
    DEPFILE "${stem}.d"
    COMMENT "Packing bundle ${arg_NAME}"
    COMMAND_EXPAND_LISTS VERBATIM)

  get_target_property(home ${target} SOURCE_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    # CMake runs a rule only for targets of the directory that has it.
    add_custom_target(${target}_bundle_${arg_NAME} DEPENDS "${stem}.ccb")
    add_dependencies(${target} ${target}_bundle_${arg_NAME})
    set_source_files_properties("${stem}.ccb" "${stem}.cpp" "${object}" TARGET_DIRECTORY ${target}
                                PROPERTIES GENERATED ON)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY ADDITIONAL_CLEAN_FILES "${folder}/steps")
  # On its own, so that a user of a static library links only the bundles that it names.
  set_source_files_properties("${stem}.cpp" TARGET_DIRECTORY ${target} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE "${stem}.ccb" "${stem}.cpp" "${object}")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  # Set as properties, so that the caller may use either signature of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES cudacompat::cudacompat)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES cudacompat::cudacompat)
  elseif(arg_MIN_DRIVER)
    # Deferred, so that it comes after a later cudacompat_widen().
    cmake_language(EVAL CODE "cmake_language(DEFER CALL cudacompat_audit_linked
                              [[${target}]] [[${arg_MIN_DRIVER}]] ${architectures})")
  endif()
endfunction()

# Runs the program with these arguments whenever the target has been linked.
function(cudacompat_after_linking target)
  cudacompat_host_program(program)
  get_target_property(home ${target} SOURCE_DIR)
  if(home STREQUAL CMAKE_CURRENT_SOURCE_DIR AND ARGN MATCHES "^audit;")
    # Behind whatever other directories have deferred to this one, so that it sees the widened file.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL add_custom_command TARGET [[${target}]] POST_BUILD
                              VERBATIM COMMAND_EXPAND_LISTS COMMAND [==[${program}]==] [==[${ARGN}]==])")
    return()
  elseif(home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM COMMAND_EXPAND_LISTS
                       COMMAND "${program}" ${ARGN})
    return()
  endif()
  # Only a target's own directory can add a step to it. One above this has yet to end.
  get_directory_property(above PARENT_DIRECTORY)
  while(above AND NOT above STREQUAL home)
    get_directory_property(above DIRECTORY "${above}" PARENT_DIRECTORY)
  endwhile()
  if(above)
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${home}]==]
                              CALL cudacompat_after_linking [[${target}]] [==[${ARGN}]==])")
    return()
  endif()
  # For any other, the step is a target of its own, after the earlier steps.
  get_property(earlier TARGET ${target} PROPERTY CUDACOMPAT_STEPS)
  list(LENGTH earlier count)
  set(step ${target}_after_linking_${count})
  add_custom_command(OUTPUT ${step}.done DEPENDS ${target} VERBATIM COMMAND_EXPAND_LISTS
                     COMMAND "${program}" ${ARGN} COMMAND "${CMAKE_COMMAND}" -E touch ${step}.done)
  add_custom_target(${step} ALL DEPENDS ${step}.done)
  add_dependencies(${step} ${target} ${earlier})
  set_property(TARGET ${target} APPEND PROPERTY CUDACOMPAT_STEPS ${step})
endfunction()

# A bundle's promise is void if the rest of the target needs a newer driver, as the runtime may.
function(cudacompat_audit_linked target min_driver)
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
                                           CALL cudacompat_note_libraries [[${target}]])")
  cudacompat_after_linking(${target} audit $<TARGET_FILE:${target}>
                           "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},CUDACOMPAT_LIBRARY_FILES>>"
                           --skip-bundles --details --min-driver ${min_driver} ${ARGN})
endfunction()

function(cudacompat_widen target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MIN_DRIVER" "TOOLKITS")
  cudacompat_toolkit_arguments(arguments ${arg_TOOLKITS})
  if(arg_MIN_DRIVER)
    list(APPEND arguments "--min-driver=${arg_MIN_DRIVER}")
  else()
    list(APPEND arguments --best-effort)  # Nothing was promised.
  endif()
  cudacompat_after_linking(${target} widen $<TARGET_FILE:${target}> -o $<TARGET_FILE:${target}> ${arguments})
endfunction()
