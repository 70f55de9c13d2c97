# Our runtime in this process, on the simulated driver. The tests register fatbins as nvcc's code would.
set(fatbins)
function(add_fatbin name source)
  add_custom_command(OUTPUT ${name}.fatbin DEPENDS ../kernels/${source} VERBATIM
    COMMAND ${CUDACOMPAT_NVCC} --fatbin ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/../kernels/${source} -o ${name}.fatbin)
  set(fatbins ${fatbins} ${name}.fatbin PARENT_SCOPE)
endfunction()
set(ptx_75 -gencode=arch=compute_75,code=compute_75)
add_fatbin(both old_and_new.cu -arch=sm_86 ${ptx_75})
add_fatbin(cubin old_and_new.cu -gencode=arch=compute_86,code=sm_86 ${ptx_75})
add_fatbin(relocatable old_and_new.cu -rdc=true -DWITH_CALLS ${ptx_75})
add_fatbin(elsewhere elsewhere.cu -rdc=true ${ptx_75})
add_fatbin(shared_state shared_state.cu ${ptx_75})

add_test_program(runtime SOURCES loading_test.cpp ${fatbins} LIBRARIES test_main cudacompat::runtime simulated_driver)
target_include_directories(runtime_tests SYSTEM PRIVATE
  $<TARGET_PROPERTY:cudacompat_runtime13,INCLUDE_DIRECTORIES>)
target_compile_definitions(runtime_tests PRIVATE TEST_FATBIN_DIR="${CMAKE_CURRENT_BINARY_DIR}")
# The runtime remembers what its driver has, so each driver gets a process.
add_test(NAME runtime.loading_on_470 COMMAND runtime_tests)
set_tests_properties(runtime.loading PROPERTIES ENVIRONMENT "SIMULATED_DRIVER=cuda=13000 gpus=86,86,75")
set_tests_properties(runtime.loading_on_470 PROPERTIES FIXTURES_REQUIRED wine
  ENVIRONMENT "SIMULATED_DRIVER=cuda=11040 gpus=86,86,75;LD_LIBRARY_PATH=${simulated_folder}")
