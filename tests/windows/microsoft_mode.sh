#!/usr/bin/env bash
# microsoft_mode.sh SOURCE MINGW INCLUDE: compiles the branches that only MSVC takes, with clang and
# Microsoft's extensions. The headers are MinGW's, since Microsoft's cannot be had here.
set -euo pipefail
cd "$1"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
headers=$(dirname "$("$2" -print-libgcc-file-name)")/include/c++
compile=(clang++-22 --target=x86_64-w64-windows-gnu -fms-extensions -fms-compatibility-version=19.40
  -D_MSC_VER=1940 -Wall -Werror -Iinclude -Isrc -isystem "$headers" -isystem "$headers/x86_64-w64-mingw32"
  -isystem "$3" -S -o -)

"${compile[@]}" -std=c++23 src/system/windows/process.cpp >"$work/guard.s"
grep -q __C_specific_handler "$work/guard.s"

echo '#include <cudacompat/cudacompat.hpp>
bool f(const cudacompat::bundle& b) { return !cudacompat::select<void(int*)>(b, "k"); }' >"$work/app.cpp"
"${compile[@]}" -std=c++17 "$work/app.cpp" >"$work/app.s"
grep -q '__cdecl' "$work/app.s" # As only __FUNCSIG__ spells a function.
