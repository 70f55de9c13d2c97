if(WIN32)
  set(platform windows)
else()
  set(platform posix)
endif()

# What an app links.
file(GLOB library_sources CONFIGURE_DEPENDS
     common/*.cpp format/*/*.cpp system/*.cpp system/${platform}/*.cpp device/*.cpp source/*.cpp
     module/*.cpp report/*.cpp select/*.cpp fatbin/*.cpp preflight/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/(subprocess|output_file).cpp$")
add_library(cudacompat STATIC ${library_sources})
add_library(cudacompat::cudacompat ALIAS cudacompat)
target_compile_features(cudacompat PUBLIC cxx_std_17)  # The public headers: nvcc's default.
target_include_directories(cudacompat PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(cudacompat
  PUBLIC cudacompat::outcome
  PRIVATE cudacompat::zstd cudacompat::lz4 Threads::Threads ${CMAKE_DL_LIBS})

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(cudacompat INTERFACE "$<HOST_LINK:LINKER:--exclude-libs=libcudacompat.a>")
  # Else a library would export our inline functions, and another that holds another release of
  # them would run the wrong ones. A target that sets the property itself has the last word.
  set(is_library "$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>")
  set(has_no_choice "$<STREQUAL:$<TARGET_PROPERTY:VISIBILITY_INLINES_HIDDEN>,>")
  set(hide "$<$<COMPILE_LANGUAGE:CXX>:-fvisibility-inlines-hidden>"
           "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-fvisibility-inlines-hidden>")
  list(TRANSFORM hide REPLACE ".+" "$<$<AND:${is_library},${has_no_choice}>:\\0>")
  target_compile_options(cudacompat INTERFACE ${hide})
endif()

add_executable(cudacompat_program)
add_executable(cudacompat::program ALIAS cudacompat_program)
file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS cli/*.cpp)
target_sources(cudacompat_program PRIVATE ${program_sources}
  system/${platform}/subprocess.cpp system/${platform}/output_file.cpp)
if(WIN32)
  set_source_files_properties(cli/run.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
target_link_libraries(cudacompat_program PRIVATE cudacompat cudacompat::zstd cudacompat::lz4
  LibArchive::LibArchive ZLIB::ZLIB OpenSSL::Crypto)
cudacompat_object_format(object_format)
target_compile_definitions(cudacompat_program PRIVATE "CUDACOMPAT_VERSION=\"${PROJECT_VERSION}\"")
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_DEFINITIONS
  "CUDACOMPAT_OBJECT_FORMAT=\"${object_format}\"")
# The shared runtimes lie at the same place from the program, whether it is installed or not.
file(RELATIVE_PATH shared_runtimes ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cudacompat)
set_source_files_properties(cli/run.cpp PROPERTIES COMPILE_DEFINITIONS
  "CUDACOMPAT_SHARED_RUNTIMES=\"${shared_runtimes}\"")
set_target_properties(cudacompat_program PROPERTIES
  UNITY_BUILD ON OUTPUT_NAME cudacompat EXPORT_NAME program RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

function(cudacompat_build_as_library target)
  cudacompat_use_internals(${target})
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    CXX_STANDARD 23 CXX_SCAN_FOR_MODULES OFF)
  # Errors travel as exceptions inside, whatever the app is built with.
  target_compile_options(${target} PRIVATE
    "$<IF:$<CXX_COMPILER_ID:MSVC>,/EHsc;/utf-8;/Gy;/Gw,-fexceptions;-frtti;-ffunction-sections;-fdata-sections>"
    $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)  # Unique symbols would keep a plug-in loaded.
endfunction()
cudacompat_build_as_library(cudacompat)
cudacompat_build_as_library(cudacompat_program)

# Nearly all of the library runs once, where page faults cost more than instructions.
set(runs_once ${library_sources})
list(FILTER runs_once EXCLUDE REGEX "/(checksum|launch|ptx/reader)\\.cpp$")
set(for_size -Os)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Otherwise GCC measures each literal at run time, and clones std's templates for each file.
  set(for_size -Oz --param=max-inline-insns-size=3 -fno-ipa-sra -fno-partial-inlining)
endif()
list(TRANSFORM for_size REPLACE ".+" "$<$<AND:$<NOT:$<CXX_COMPILER_ID:MSVC>>,$<CONFIG:Release,RelWithDebInfo>>:\\0>")
if(NOT CMAKE_UNITY_BUILD)  # Which leaves out any file that has options of its own.
  set_source_files_properties(${runs_once} PROPERTIES COMPILE_OPTIONS "${for_size}")
endif()

add_subdirectory(runtime)
