#!/usr/bin/env bash
# consume.sh HOW SOURCE BUILD: builds and runs a user's app outside the checkout.
set -euo pipefail
how=$1 source=$2 build=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$source/tests/packaging/app" "$work/my app"
cd "$work/my app"
export SIMULATED_DRIVER="cuda=11040 gpus=86" LD_LIBRARY_PATH=$build/tests/simulated

fail() {
  echo "$1"
  exit 1
}

runs() {
  [[ $("$1") == *"chosen ptx compute_86"* ]] || fail "$1 did not load its kernel"
  ! ldd "$1" | grep -e libzstd -e liblz4 || fail "$1 needs these libraries to start"
}

exports_none_of_ours() {
  nm -D --defined-only "$1" >"$work/symbols"
  grep -q use_kernel "$work/symbols" || fail "$1 does not export its own function"
  ! grep -E ' (_Z[A-Z]*10cudacompat|ZSTD|LZ4|XXH)' "$work/symbols" || fail "$1 exports these symbols"
}

# packs COMMAND...: whether building runs pack.
packs() {
  "$@" >"$work/log" || fail "$(cat "$work/log")"
  grep -q "mine: 1 kernel" "$work/log"
}

tracks_headers() {
  packs "$@" || fail "the first build did not pack"
  ! packs "$@" || fail "it packed although nothing had changed"
  touch include/value.cuh
  packs "$@" || fail "it did not pack after a header had changed"
}

# serves_other_directories CONFIG/ OPTION...
serves_other_directories() {
  packs cmake --build out --target from_below "${@:2}" || fail "it did not pack for another directory"
  grep -q "nothing needs a driver newer" "$work/log" || fail "the promise was not checked: $(cat "$work/log")"
  runs "out/$1from_below"
  "out/with,comma/$1from_above" || fail "from_above did not load its kernel"
}

# names_missing PACKAGES OPTION...: where no library can be found, configuring names them all.
names_missing() {
  ! cmake -S . -B bare "-DCMAKE_FIND_ROOT_PATH=$work/nothing" \
    -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY}=ONLY "${@:2}" >"$work/log" 2>&1 ||
    fail "it was configured without its dependencies"
  grep -q "$1" "$work/log" || fail "$(cat "$work/log")"
}

case $how in
  moved_prefix)
    cmake --install "$build" --prefix "$work/first" >/dev/null
    mv "$work/first" "$work/second place"
    names_missing "libboost-dev libzstd-dev liblz4-dev$" "-DCMAKE_PREFIX_PATH=$work/second place"
    cmake -S . -B out -G "Ninja Multi-Config" "-DCMAKE_PREFIX_PATH=$work/second place" >/dev/null
    tracks_headers cmake --build out --config Release
    runs out/Release/app
    serves_other_directories Release/ --config Release
    cmake --build out --config Debug --target kernels >/dev/null
    exports_none_of_ours out/Release/libkernels.so
    exports_none_of_ours out/Debug/libkernels.so
    ! cmake --build out --target broken_promise >"$work/log" 2>&1 || fail "the promise passed"
    grep -q "runtime needs driver 580" "$work/log" || fail "$(cat "$work/log")"
    ;;
  archive)
    cpack --config "$build/CPackConfig.cmake" -G "TGZ;DEB" -B "$work" >/dev/null
    dpkg -x "$work"/cudacompat*.deb "$work/deb"
    cmake -S . -B out -G "Unix Makefiles" "-DCMAKE_PREFIX_PATH=$work/deb/usr" >/dev/null
    tracks_headers cmake --build out
    runs out/app
    serves_other_directories ""
    ;;
  makefile)
    cmake --install "$build" --prefix "$work/prefix" >/dev/null
    PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name cudacompat.pc)")
    export PKG_CONFIG_PATH
    tracks_headers make
    runs ./app
    read -ra flags < <(pkg-config --cflags cudacompat)
    nvcc "${flags[@]}" -I. -x cu -c library.cpp
    make app_with_library >/dev/null
    runs ./app_with_library
    exports_none_of_ours libkernels.so
    ;;
  subproject)
    mkdir "$work/repository"
    cp -r "$source"/{CMakeLists.txt,LICENSE,cmake,include,src} "$work/repository"
    git -C "$work/repository" init -q -b main
    git -C "$work/repository" add .
    git -C "$work/repository" -c user.name=test -c user.email=test@example.invalid commit -qm test
    names_missing "libboost-dev .* libcli11-dev" -DHOW=subdirectory "-DFROM=$work/repository"
    # One place for both ways, so that the second compiles nothing anew.
    echo "set(CMAKE_UNITY_BUILD ON)" >"$work/quickly.cmake"
    configure=(cmake -S . -B out -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      "-DCMAKE_PROJECT_cudacompat_INCLUDE=$work/quickly.cmake")
    "${configure[@]}" -DHOW=fetch "-DFROM=$work/repository" >/dev/null
    packs cmake --build out || fail "the first build did not pack"
    runs out/app
    [[ $(ctest --test-dir out -N) == *"Total Tests: 0"* ]] || fail "it added tests to its parent"
    ! grep 'command.*my app/library.cpp' out/compile_commands.json | grep -E ' -(W|O|fvisibility=|fexc)' ||
      fail "it added flags to its parent"
    "${configure[@]}" -DHOW=subdirectory "-DFROM=$PWD/out/_deps/cudacompat-src" >/dev/null
    cmake --build out >/dev/null
    runs out/app
    ;;
esac
