#!/usr/bin/env bash
# tidy.sh BUILD UNITY_BUILD WINDOWS_BUILD: clang-tidy on every C++ file. It cannot read CUDA 13's
# headers, so .cu files are left to nvcc.
set -euo pipefail

tidy() {
  xargs -P "$(nproc)" -n 1 clang-tidy-22 --quiet --extra-arg=-Wno-unknown-warning-option \
    --extra-arg=-Wno-error "$@" 2>&1 | { grep -v 'warnings\? generated\.$' || true; }
}

# The compile commands of a build, without what only GCC knows.
database() {
  mkdir -p "$1/tidy"
  sed -E 's/ (-fno-gnu-unique|-fno-ipa-sra|-fno-partial-inlining|--param=[^ ]*|-fno-keep-inline-dllexport|-Wa,-mbig-obj)//g' \
    "$1/compile_commands.json" >"$1/tidy/compile_commands.json"
  echo "$1/tidy"
}

unity_sources() { grep -oP '"file": "\K[^"]*/Unity/[^"]*\.cxx' "$1/compile_commands.json"; }

# A file is checked through a unity source where there is one, which is far quicker. The runtime's
# other three builds have the same files as the first.
mapfile -t library < <(unity_sources "$2" | grep /cudacompat.dir/)
mapfile -t others < <(unity_sources "$1" | grep -v -e _cudart1 -e _runtime12 -e /gpu_linked_)
within_unity=$(grep -ohP '#include "\K[^"]*' "${library[@]}" "${others[@]}" | xargs realpath --relative-to=.)

printf '%s\n' "${library[@]}" | tidy -p "$(database "$2")"
# The packaging test's app includes headers that only its own build generates.
{
  printf '%s\n' "${others[@]}"
  git ls-files '*.cpp' | grep -vxF "$within_unity" |
    grep -v -e /windows/ -e packaging/app/library.cpp -e 'app/with,comma'
} | tidy -p "$(database "$1")" "--extra-arg=-I$PWD/src"

mingw=$(dirname "$(x86_64-w64-mingw32-g++-posix -print-libgcc-file-name)")/include/c++
{
  git ls-files '*/windows/*.cpp' | grep -v _test.cpp
  unity_sources "$3" | grep /windows_tests.dir/
} |
  tidy -p "$(database "$3")" --checks=-performance-no-int-to-ptr --extra-arg=--target=x86_64-w64-mingw32 \
    "--extra-arg=-isystem$mingw" "--extra-arg=-isystem$mingw/x86_64-w64-mingw32"
