# Under Wine. The simulated driver is installed where Windows has the real one, and zstd and LZ4
# with it.
add_executable(windows_app app.cpp)
target_link_libraries(windows_app PRIVATE test_bundles)
cudacompat_warnings(windows_app)

add_library(stand_in_nvrtc SHARED stand_in_nvrtc.cpp)
set_target_properties(stand_in_nvrtc PROPERTIES PREFIX "" WINDOWS_EXPORT_ALL_SYMBOLS ON)
cudacompat_warnings(stand_in_nvrtc)

add_test_program(windows SOURCES windows_test.cpp LIBRARIES test_main)
target_compile_definitions(windows_tests PRIVATE TEST_APP="$<TARGET_FILE:windows_app>"
  TEST_DEMO="$<TARGET_FILE:convolution>" TEST_NVRTC="$<TARGET_FILE:stand_in_nvrtc>"
  TEST_SIMULATED_DRIVER="$<TARGET_FILE:simulated_driver>")

add_test(NAME windows.microsoft_mode COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/microsoft_mode.sh
                                             ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER} ${DOCTEST_INCLUDE})
