set(CUDACOMPAT_FUZZ_LIMIT -runs=4000 -max_total_time=30 CACHE STRING
    "How long to fuzz; -max_total_time=600 in earnest")

add_executable(fuzz_readers readers.cpp ../../src/cli/inputs/streams.cpp
  ../../src/cli/machine_names.cpp ../../src/cli/toolkit/condensed_ptx.cpp
  ../../src/cli/widen/block_registers.cpp ../../src/cli/widen/wheel.cpp ../../src/cli/widen/zip_writer.cpp
  ../../src/cli/inputs/archive.cpp ../../src/cli/inputs/cuda_use.cpp ../../src/cli/inputs/input_files.cpp
  ../../src/cli/console.cpp ../../src/system/posix/subprocess.cpp)
cudacompat_use_internals(fuzz_readers)
target_link_libraries(fuzz_readers PRIVATE cudacompat ZLIB::ZLIB LibArchive::LibArchive OpenSSL::Crypto)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)

# Seeds beyond the test images: bundles, host files of each kind, and PTX with much to split
# and to rewrite.
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/../kernels)
cudacompat_host_program(program)
file(WRITE ${seeds}/record "a,sha256=x,1\r\n\"b,\"\"c\",,\n/lib/libcublas.so.12 cudnn64_9.dll\n")
add_custom_command(OUTPUT ${seeds}/basic.a VERBATIM
  COMMAND ${program} pack ${kernels}/basic.cu --name b -o ${seeds}/b.ccb --architectures 90
          --embed-source --embed ${seeds} --object-format coff-x86_64 -- -w
  COMMAND ${CMAKE_CUDA_COMPILER} -w --ptx -lineinfo ${kernels}/basic.cu -o ${seeds}/basic.ptx
  COMMAND ${CMAKE_CUDA_COMPILER} --ptx ${kernels}/parameters.cu -o ${seeds}/parameters.ptx
  COMMAND ${CMAKE_CUDA_COMPILER} --ptx -arch=compute_80 ${kernels}/large_tiles.cu -o ${seeds}/tiles.ptx
  COMMAND gzip -kf ${seeds}/parameters.ptx
  COMMAND ${CMAKE_CUDA_COMPILER} -w -c ${kernels}/basic.cu -o ${seeds}/basic.o
  COMMAND ${CMAKE_CUDA_COMPILER} --lib ${seeds}/basic.o -o ${seeds}/basic.a)
add_custom_target(fuzz_seeds ALL DEPENDS ${seeds}/basic.a)

foreach(reader cubin ptx splitter fatbin bundle cache host text data machine package)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${reader})
  set(longest 40000)
  if(reader MATCHES "text|package")  # Names and options are short, and long ones only make it slow.
    set(longest 1000)
  elseif(reader STREQUAL "machine")
    set(longest 40)
  endif()
  add_test(NAME fuzz.${reader}
    COMMAND fuzz_readers corpus/${reader} ${seeds} ${CMAKE_CURRENT_SOURCE_DIR}/../images
            -seed=1 -max_len=${longest} -timeout=30 -rss_limit_mb=3072 -artifact_prefix=${reader}-
            -print_final_stats=1 ${CUDACOMPAT_FUZZ_LIMIT})
  set_tests_properties(fuzz.${reader} PROPERTIES ENVIRONMENT
    "FUZZ_READER=${reader};FUZZ_IMAGE=${CMAKE_CURRENT_SOURCE_DIR}/../images/nvrtc13.0.compute_75.ptx")
endforeach()
