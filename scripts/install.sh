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

unpack_micromamba() {
  install_packages curl ca-certificates bzip2
  mkdir -p "$deps/micromamba"
  local platform=linux-64
  [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
  curl -fsSL "https://conda.anaconda.org/conda-forge/$platform/micromamba-2.9.0-0.tar.bz2" |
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

# The tests and the demo expect CUDA 13; the library itself takes older toolkits too.
install_build_tools() {
  install_packages g++ clang make git cmake ninja-build ccache pkg-config doctest-dev libcli11-dev \
    nlohmann-json3-dev libzstd-dev liblz4-dev libxxhash-dev
  [[ -e /usr/include/boost/outcome.hpp ]] || install_packages libboost-dev
  PATH=$PATH:/usr/local/cuda/bin
  if [[ $(nvcc --version 2>/dev/null) != *"release 13."* ]]; then
    install_toolkit 13.0
    PATH=$deps/cuda-13.0/bin:$PATH
  fi
  # Lets the builds that differ only in their folder share their objects.
  export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
}

python_tools() {
  install_packages python3-venv
  fetch python make_python_tools
}

make_python_tools() {
  /usr/bin/python3 -m venv "$deps/python"
  "$deps/python/bin/pip" install -q ruff==0.6.9 mypy==1.11.2
}

install_linters() {
  install_packages clang-format clang-tidy shellcheck libbenchmark-dev
  python_tools
}

# Unpacked, never installed: that would change this machine's driver.
unpack_old_drivers() {
  install_packages debian-archive-keyring
  local apt=$deps/drivers/apt package
  mkdir -p "$apt/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "http://deb.debian.org/debian bookworm non-free" >"$apt/sources.list"
  local own=("-oDir::Etc::SourceList=$apt/sources.list" -oDir::Etc::SourceParts=-
    "-oDir::State::Lists=$apt/lists" "-oDir::Cache=$apt" -oAPT::Sandbox::User="$(id -un)" -qq)
  apt-get "${own[@]}" update
  (cd "$apt" && apt-get "${own[@]}" download libnvidia-tesla-470-ptxjitcompiler1 \
    libnvidia-tesla-470-cuda1 libnvidia-ptxjitcompiler1 libcuda1)
  for package in "$apt"/*.deb; do dpkg -x "$package" "$deps/drivers"; done
  rm -r "$apt"
}

install_old_components() {
  local version
  fetch drivers unpack_old_drivers
  for version in 12.9 13.2; do install_toolkit $version; done
  for version in 9.2 10.2 11.8; do from_conda_forge nvrtc-$version cudatoolkit=$version; done
  from_conda_forge curand cuda-version=13.0 libcurand
  python_tools
  fetch pip "$deps/python/bin/pip" install -q --no-deps nvidia-cuda-nvrtc-cu11==11.7.99 \
    --target "$deps/pip/lib/python3/site-packages"
}

# Header-only libraries are this machine's own; zstd and LZ4 are conda-forge's DLLs.
gather_windows_prefix() {
  from_conda_forge windows-dlls --platform win-64 --no-deps zstd lz4-c
  local header
  mkdir -p "$deps/windows"
  cp -r "$deps/windows-dlls/Library/"{bin,lib,include} "$deps/windows"
  for header in boost nlohmann CLI doctest xxhash.h; do
    ln -s "/usr/include/$header" "$deps/windows/include/$header"
  done
}

install_windows_tools() {
  install_packages g++-mingw-w64-x86-64-posix wine wine64
  fetch windows gather_windows_prefix
}
