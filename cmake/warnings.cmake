# For this project's own targets only: nothing here reaches a project that uses it.
function(cudacompat_warnings target)
  set(gnu -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion)
  if(CUDACOMPAT_WERROR)
    list(APPEND gnu -Werror)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:${gnu}>" "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/W3>")
endfunction()

# Gives a target the headers under src/, and those that they include.
function(cudacompat_use_internals target)
  cudacompat_warnings(${target})
  target_include_directories(${target} PRIVATE ${cudacompat_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${CUDACOMPAT_PRIVATE_INCLUDES})
endfunction()
