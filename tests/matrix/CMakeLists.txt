# Against real old drivers' parts, compilers and toolkits, which `./dev test --matrix` fetches.
add_executable(old_jit old_jit.cpp)
target_link_libraries(old_jit PRIVATE ${CMAKE_DL_LIBS})
cudacompat_warnings(old_jit)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_test_program(matrix SOURCES ${sources} LIBRARIES test_main test_bundles simulated_driver)
target_compile_definitions(matrix_tests PRIVATE TEST_COMPONENTS_DIR="${CUDACOMPAT_COMPONENTS}"
  TEST_OLD_JIT="$<TARGET_FILE:old_jit>" TEST_APP="$<TARGET_FILE:app>"
  TEST_STATIC_RUNTIME="$<TARGET_FILE:cudacompat_runtime13>"
  TEST_SHARED_RUNTIMES="$<TARGET_FILE_DIR:cudacompat_cudart13>")
