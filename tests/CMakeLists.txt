find_path(DOCTEST_INCLUDE doctest/doctest.h REQUIRED)

add_library(simulated_driver SHARED
  simulated_driver/code.cpp simulated_driver/contexts.cpp simulated_driver/linker.cpp
  simulated_driver/memory.cpp simulated_driver/modules.cpp simulated_driver/state.cpp)
set(simulated_folder ${CMAKE_CURRENT_BINARY_DIR}/simulated)
set_target_properties(simulated_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${simulated_folder})
cudacompat_warnings(simulated_driver)
# A stand-in's entry points match the real ones in their ABI, not in their C++ types.
set(abi_only $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
target_compile_options(simulated_driver PRIVATE ${abi_only})
set(platform posix)
if(WIN32)
  set(platform windows)
  set_target_properties(simulated_driver PROPERTIES
    PREFIX "" OUTPUT_NAME nvcuda RUNTIME_OUTPUT_DIRECTORY ${simulated_folder})
  target_link_options(simulated_driver PRIVATE LINKER:--exclude-libs=ALL)
  find_file(zstd_dll zstd.dll PATH_SUFFIXES bin REQUIRED)
  cmake_path(GET zstd_dll PARENT_PATH dll_folder)
  file(GLOB dlls ${dll_folder}/*.dll)
  add_test(NAME wine_prefix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/windows/install_into_wine.sh
                                    $<TARGET_FILE:simulated_driver> ${dlls})
  set_tests_properties(wine_prefix PROPERTIES FIXTURES_SETUP wine)
endif()

add_library(test_support STATIC support/support.cpp ../src/system/${platform}/subprocess.cpp)
target_link_libraries(test_support PUBLIC cudacompat)
target_include_directories(test_support PUBLIC . ../src)
target_include_directories(test_support SYSTEM PUBLIC ${DOCTEST_INCLUDE} ${CUDACOMPAT_PRIVATE_INCLUDES})

target_compile_definitions(test_support PUBLIC
  TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" TEST_TOOLKIT_DIR="${toolkit_folder}"
  TEST_PROGRAM="$<TARGET_FILE:cudacompat_program>")
cudacompat_warnings(test_support)
# Debian's doctest includes <ciso646> and uses __COUNTER__.
target_compile_options(test_support PUBLIC "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-cpp;-Wno-c2y-extensions>")
add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC test_support)

add_library(test_bundles STATIC)
cudacompat_add_bundle(test_bundles NAME basic SOURCES kernels/basic.cu ARCHITECTURES 75 80 90a
  DEFINITIONS GAIN=1 EMBED_SOURCE OPTIONS -w
  INSTANTIATE "ns::scale<float>" "ns::scale<double>" "fill<3, std::uint32_t>")
cudacompat_add_bundle(test_bundles NAME shared_state SOURCES kernels/shared_state.cu
  ARCHITECTURES 75-virtual 80 90-real EMBED_SOURCE)
cudacompat_add_bundle(test_bundles NAME linked SOURCES kernels/linked/callers.cu kernels/linked/callees.cu
  ARCHITECTURES 75-virtual 90-real INSTANTIATE "constant<2>" OPTIONS -rdc=true)
cudacompat_add_bundle(test_bundles NAME rewritten SOURCES kernels/rewritten.cu ARCHITECTURES 75-virtual)
cudacompat_add_bundle(test_bundles NAME separable SOURCES kernels/separable.cu ARCHITECTURES none
  INSTANTIATE "add<5>")
cudacompat_add_bundle(test_bundles NAME libraries SOURCES kernels/libraries.cu ARCHITECTURES none)

# One ctest test for each file, so that `ctest -R` finds it by the file's name.
function(add_test_program name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES})
  cudacompat_warnings(${name}_tests)
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON)
  set(for_nvcc ${arg_SOURCES})
  list(FILTER for_nvcc INCLUDE REGEX "\\.cu$")
  set_source_files_properties(${for_nvcc} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  list(FILTER arg_SOURCES INCLUDE REGEX "_test\\.")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "_test$" "" topic ${stem})
    add_test(NAME ${name}.${topic} COMMAND ${name}_tests --source-file=*${stem}.*)
    set_tests_properties(${name}.${topic} PROPERTIES
      SKIP_RETURN_CODE 77 TIMEOUT 900 FIXTURES_REQUIRED wine
      FAIL_REGULAR_EXPRESSION "test cases: +0 ")
    if(NOT name MATCHES "^gpu")
      set_tests_properties(${name}.${topic} PROPERTIES
        ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=set:${simulated_folder})
    endif()
  endforeach()
endfunction()

foreach(folder unit select cli)
  file(GLOB ${folder}_sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
endforeach()
add_test_program(unit SOURCES ${unit_sources} LIBRARIES test_main)
add_test_program(select SOURCES ${select_sources} LIBRARIES test_main test_bundles simulated_driver)

add_subdirectory(runtime)

if(WIN32)
  add_subdirectory(windows)
  return()
endif()

add_test_program(cli SOURCES ${cli_sources} LIBRARIES test_main)
target_compile_definitions(cli_tests PRIVATE TEST_SIMULATED_DRIVER="$<TARGET_FILE:simulated_driver>")

if(CUDACOMPAT_SANITIZE MATCHES "address")
  add_subdirectory(fuzz)
elseif(NOT CUDACOMPAT_SANITIZE)
  add_library(generator STATIC generated/generator.cpp)
  target_link_libraries(generator PUBLIC test_support)
  cudacompat_warnings(generator)
  add_test_program(generated SOURCES generated/linking_test.cpp
                   LIBRARIES test_main generator simulated_driver)
  add_subdirectory(gpu)
  add_subdirectory(packaging)
  add_subdirectory(runtime/api)
endif()
add_subdirectory(process)
if(CUDACOMPAT_COMPONENTS)
  add_subdirectory(matrix)
endif()
