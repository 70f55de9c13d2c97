#!/usr/bin/env bash
# wheel.sh SOURCE PIP: builds the wheel, and uses the program from a fresh environment.
set -euo pipefail
source=$1 pip=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# With the options of the release build, and as deep in the tree, ccache has most objects.
"$pip" wheel -q "$source" --config-settings={"build-dir=$source/build/wheel",cmake.define.{CUDACOMPAT_WERROR=ON,\
CMAKE_CXX_FLAGS_RELEASE=-O2,CMAKE_CXX_COMPILER_LAUNCHER=ccache}}
/usr/bin/python3 -m venv environment
environment/bin/pip install -q --no-index cudacompat-*-py3-none-*.whl
program=environment/bin/cudacompat
if readelf -d $program | grep NEEDED | grep -vE 'lib(c|m|dl|pthread)\.so|ld-linux'; then exit 1; fi

cmake -E tar cf kernels.whl --format=zip "$source/tests/images/nvrtc13.0.compute_75.ptx"
if $program audit kernels.whl --min-driver 470; then exit 1; fi
$program widen kernels.whl -o kernels.whl
$program audit kernels.whl --min-driver 470
$program run -- printenv LD_PRELOAD | grep environment/lib
