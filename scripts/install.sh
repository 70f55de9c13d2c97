# shellcheck shell=bash
# What ./dev needs. Each function installs only what is missing: Debian packages with apt, and all
# else into one folder.

deps=${CUDACOMPAT_DEPS:-${XDG_CACHE_HOME:-$HOME/.cache}/cudacompat-dev}

as_root() {
  if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

install_packages() {
  local missing=() package
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  [[ ${#missing[@]} == 0 ]] && return
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# fetch NAME COMMAND...: runs the command unless NAME has been fetched whole.
fetch() {
  local name=$1
  shift
  [[ -e $deps/$name/.complete ]] && return
  echo "Fetching $name into $deps"
  rm -rf "${deps:?}/$name"
  mkdir -p "$deps"
  "$@"
  touch "$deps/$name/.complete"
}

conda_platform() { if [[ $(uname -m) == aarch64 ]]; then echo linux-aarch64; else echo linux-64; fi; }

unpack_micromamba() {
  install_packages curl ca-certificates bzip2
  mkdir -p "$deps/micromamba"
  curl -fsSL "https://conda.anaconda.org/conda-forge/$(conda_platform)/micromamba-2.9.0-0.tar.bz2" |
    tar -xj -C "$deps/micromamba" bin/micromamba
}

from_conda_forge() {
  local name=$1 mamba
  shift
  if ! mamba=$(command -v micromamba); then
    fetch micromamba unpack_micromamba
    mamba=$deps/micromamba/bin/micromamba
  fi
  fetch "$name" "$mamba" create -q -y -p "$deps/$name" -c conda-forge "$@"
}

install_toolkit() {
  from_conda_forge "cuda-$1" "cuda-version=$1" cuda-nvcc-tools cuda-nvcc-impl cuda-nvrtc-dev \
    cuda-cudart-dev cuda-driver-dev cuda-cccl cuda-cuobjdump
}

# conda-forge's GCC, made to use this machine's headers and libraries in place of its own.
wrap_conda_gcc() {
  from_conda_forge gcc "gxx_impl_$(conda_platform)=16"
  local name target
  target=$(uname -m)-conda-linux-gnu
  mkdir -p "$deps/compilers"
  for name in gcc g++ cc c++; do
    printf '#!/bin/sh\nexec "%s" --sysroot=/ "$@"\n' "$deps/gcc/bin/$target-$name" >"$deps/compilers/$name"
    chmod +x "$deps/compilers/$name"
  done
}

# is_at_least VERSION COMMAND...: whether the command prints that version or a later one.
is_at_least() {
  local found
  found=$("${@:2}" 2>/dev/null | grep -m1 -oE '[0-9]+(\.[0-9]+)*') || return
  printf '%s\n' "$1" "$found" | sort -V -C
}

install_compilers() {
  if ! is_at_least 16 c++ -dumpversion; then
    fetch compilers wrap_conda_gcc
    PATH=$deps/compilers:$PATH
  fi
  if ! is_at_least 4.4 cmake --version; then
    from_conda_forge cmake cmake=4.4
    mkdir -p "$deps/cmake/only" # Its folder has many other programs.
    ln -sf ../bin/{cmake,ctest,cpack} "$deps/cmake/only"
    PATH=$deps/cmake/only:$PATH
  fi
}

# The tests and the demo expect CUDA 13; the library itself takes older toolkits too. Debian's own
# g++ is for nvcc.
install_build_tools() {
  install_packages g++ make git python3 xz-utils ninja-build ccache pkg-config doctest-dev libcli11-dev \
    nlohmann-json3-dev libzstd-dev liblz4-dev libxxhash-dev libarchive-dev zlib1g-dev libssl-dev
  [[ -e /usr/include/boost/outcome.hpp ]] || install_packages libboost-dev
  install_compilers
  PATH=$PATH:/usr/local/cuda/bin
  if [[ $(nvcc --version 2>/dev/null) != *"release 13."* ]]; then
    install_toolkit 13.0
    PATH=$deps/cuda-13.0/bin:$PATH
  fi
  export NVCC_CCBIN=${NVCC_CCBIN:-/usr/bin/g++} # No nvcc accepts GCC 16 as its host compiler.
  # Lets the builds that differ only in their folder share their objects.
  export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
}

python_tools() {
  install_packages python3-venv
  fetch python make_python_tools
}

make_python_tools() {
  /usr/bin/python3 -m venv "$deps/python"
  "$deps/python/bin/pip" install -q ruff==0.17.9 mypy==2.5.0
}

install_linters() {
  install_packages clang-format-22 clang-tidy-22 shellcheck libbenchmark-dev
  python_tools
}

# unpack_from_debian SUITE FOLDER PACKAGE...: unpacked, never installed, since that would change
# this machine's driver and compilers.
unpack_from_debian() {
  install_packages debian-archive-keyring
  local suite=$1 folder=$deps/$2 package
  shift 2
  local apt=$folder/apt
  mkdir -p "$apt/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "http://deb.debian.org/debian $suite main non-free" >"$apt/sources.list"
  local own=("-oDir::Etc::SourceList=$apt/sources.list" -oDir::Etc::SourceParts=-
    "-oDir::State::Lists=$apt/lists" -oDir::State::status=/dev/null "-oDir::Cache=$apt"
    -oAPT::Sandbox::User="$(id -un)" -qq)
  apt-get "${own[@]}" update
  (cd "$apt" && apt-get "${own[@]}" download "$@")
  for package in "$apt"/*.deb; do dpkg -x "$package" "$folder"; done
  rm -r "$apt"
}

# Debian 11's CUDA 11.2, laid out as if its folder were /. So nvcc names no headers, and finds them
# among the system's, where its host compiler looks anyway.
unpack_debians_toolkit() {
  unpack_from_debian bullseye debian-11.2 nvidia-cuda-toolkit nvidia-cuda-dev libnvrtc11.2 libnvvm4 \
    g++-10 gcc-10 cpp-10 libgcc-10-dev libstdc++-10-dev libc6-dev linux-libc-dev
  local root=$deps/debian-11.2 programs=usr/lib/nvidia-cuda-toolkit/bin
  rm "$root/$programs/"{nvcc.profile,gcc} "$root"/usr/lib/x86_64-linux-gnu/lib{cublas,cufft,curand,cusolver,cusparse,npp}*
  sed "s|/usr/lib/nvidia-cuda-toolkit/bin:|&$root/usr/bin:|; s|/usr/|$root&|; s|-L/usr/|-L$root/usr/|" \
    "$root/etc/nvcc.profile" >"$root/$programs/nvcc.profile"
  sed -i "s|/usr/|$root&|" "$root/usr/bin/nvcc"
  printf '#!/bin/sh\nexec "%s/usr/bin/gcc-10" --sysroot="%s" "$@"\n' "$root" "$root" >"$root/$programs/gcc"
  chmod +x "$root/$programs/gcc"
}

install_old_components() {
  local version
  fetch drivers unpack_from_debian bookworm drivers libnvidia-tesla-470-ptxjitcompiler1 \
    libnvidia-tesla-470-cuda1 libnvidia-ptxjitcompiler1 libcuda1
  fetch debian-11.2 unpack_debians_toolkit
  for version in 12.8 12.9 13.2; do install_toolkit $version; done
  for version in 9.2 10.2 11.8; do from_conda_forge nvrtc-$version cudatoolkit=$version; done
  from_conda_forge curand cuda-version=13.0 libcurand
  python_tools
  fetch pip "$deps/python/bin/pip" install -q --no-deps nvidia-cuda-nvrtc-cu11==11.7.99 \
    --target "$deps/pip/lib/python3/site-packages"
}

# Header-only libraries are this machine's own; the others are conda-forge's DLLs.
gather_windows_prefix() {
  from_conda_forge windows-libraries --platform win-64 --no-deps zstd lz4-c libarchive zlib libzlib openssl \
    bzip2 liblzma lzo libxml2-16 libiconv icu
  local header
  mkdir -p "$deps/windows-prefix"
  cp -r "$deps/windows-libraries/Library/"{bin,lib,include} "$deps/windows-prefix"
  for header in boost nlohmann CLI doctest xxhash.h; do
    ln -s "/usr/include/$header" "$deps/windows-prefix/include/$header"
  done
}

install_windows_tools() {
  install_packages g++-mingw-w64-x86-64-posix clang-22 wine wine64
  fetch windows-prefix gather_windows_prefix
  python_tools
  # NVIDIA's own wheels of ptxas and NVRTC.
  fetch windows-cuda "$deps/python/bin/pip" install -q --no-deps --platform win_amd64 --only-binary=:all: \
    nvidia-cuda-nvcc==13.0.88 nvidia-cuda-nvrtc==13.0.88 --target "$deps/windows-cuda"
}
