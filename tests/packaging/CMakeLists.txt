foreach(how moved_prefix archive makefile subproject)
  add_test(NAME packaging.${how} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${how}
                                         ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endforeach()
set_tests_properties(packaging.subproject PROPERTIES PROCESSORS 2)

set(nvccs ${toolkit_folder}/bin/nvcc)
if(CUDACOMPAT_COMPONENTS)
  list(APPEND nvccs ${CUDACOMPAT_COMPONENTS}/cuda-12.9/bin/nvcc)
endif()
set(majors 13 12)
foreach(nvcc major IN ZIP_LISTS nvccs majors)
  if(nvcc)
    add_test(NAME packaging.runtime${major} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/adopt_runtime.sh
                                                    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${nvcc})
  endif()
endforeach()
if(TEST packaging.runtime12)  # This one's C++ is built by nvcc's host compiler, which is older than ours.
  set_tests_properties(packaging.runtime12 PROPERTIES ENVIRONMENT CXX=/usr/bin/g++)
endif()
add_test(NAME packaging.headers
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh ${PROJECT_SOURCE_DIR} ${nvccs})
add_test(NAME packaging.layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR})
add_test(NAME packaging.tutorial
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
add_test(NAME packaging.reference COMMAND python3 ${PROJECT_SOURCE_DIR}/scripts/reference.py --check)
if(CUDACOMPAT_COMPONENTS)  # It fetches its build backend.
  add_test(NAME packaging.wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wheel.sh ${PROJECT_SOURCE_DIR}
                                        ${CUDACOMPAT_COMPONENTS}/python/bin/pip)
  set_tests_properties(packaging.wheel PROPERTIES PROCESSORS 2)
endif()
