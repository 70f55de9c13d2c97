#!/usr/bin/env bash
# adopt_runtime.sh SOURCE BUILD NVCC: each way into the runtime, from an installed package.
set -euo pipefail
source=$1 build=$2 nvcc=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$source/tests/packaging/runtime_app" "$work/app"
cd "$work/app"
cmake --install "$build" --prefix "$work/prefix" >/dev/null
cudacompat=$work/prefix/bin/cudacompat
export SIMULATED_DRIVER="cuda=11040 gpus=86" LD_LIBRARY_PATH=$build/tests/simulated
export CUDACOMPAT_CACHE=off CUDACOMPAT_LOG=1

# says STATUS TEXT... -- COMMAND...: the command ends with this status, and prints each text.
says() {
  local expected=$1 status=0 texts=() text
  shift
  while [[ $1 != -- ]]; do
    texts+=("$1")
    shift
  done
  "${@:2}" >"$work/log" 2>&1 || status=$?
  for text in "${texts[@]}"; do
    if [[ $status != "$expected" ]] || ! tr -s ' \n' ' ' <"$work/log" | grep -qF -- "$text"; then
      echo "${*:2} ended with $status, and should have said: $text"
      cat "$work/log"
      exit 1
    fi
  done
}
runs() { says 0 "ptx compute_86" cudaSuccess -- "$@"; }

says 0 Generating -- cmake -S . -B out -G Ninja "-DCMAKE_PREFIX_PATH=$work/prefix" "-DCMAKE_CUDA_COMPILER=$nvcc" \
  "-DCMAKE_LIBRARY_PATH=${nvcc%/bin/*}/lib" # Ahead of another toolkit's in the system's folders.
says 0 "nothing needs a driver newer than 470" -- cmake --build out
runs out/with_archive
runs out/linked
for library in plug_in on_shared early; do runs timeout 60 out/host "out/lib$library.so"; done
for program in with_in_objects with_relocatable with_early host_only; do runs "out/$program"; done
for program in with_unadopted with_conditional; do
  says 1 "libunadopted.so: the CUDA" -- cmake --build out --target $program
done
if ldd out/with_archive out/libplug_in.so | grep libcudart; then exit 1; fi
if nm -D --defined-only out/libplug_in.so | grep ' _*cuda'; then exit 1; fi

says 1 "cudaStreamGetId needs driver 525" isspacep "MIN_DRIVER 515" "1 kernel: newer::mask" -- cmake --build out --target broken_promise
says 0 "but for what is optional" -- cmake --build out --target guarded
runs out/guarded

SIMULATED_DRIVER="cuda=11040 gpus=75" says 209 "a build for sm_75" -- out/with_archive
SIMULATED_DRIVER=init=100 says 100 "finds no GPU" -- out/with_archive
mkdir "$work/broken"
echo "not a library" >"$work/broken/libcuda.so.1"
LD_LIBRARY_PATH=$work/broken says 35 "install the driver again" -- out/with_archive

version=$("$nvcc" --version)
[[ $version =~ release\ ([0-9]+) ]]
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name cudacompat.pc)") \
  pkg-config --libs "cudacompat-runtime${BASH_REMATCH[1]}")
"$nvcc" -arch=sm_86 main.cpp kernels.cu --cudart none "${flags[@]}" -o by_hand
runs ./by_hand
if readelf -d by_hand | grep RUNPATH; then exit 1; fi # Nothing of this machine is needed to start.
"$nvcc" -arch=sm_86 -rdc=true main.cpp kernels.cu "${flags[@]}" -o by_hand_linked
runs ./by_hand_linked
"$nvcc" -arch=sm_86 -c -Xcompiler -fPIC kernels.cu
c++ -shared kernels.o "${flags[@]}" -o libby_hand.so
runs out/host ./libby_hand.so
says 0 "nothing needs" -- "$cudacompat" audit by_hand --min-driver 470

# Cubins without PTX break the promise, also if they hold only a variable or what a link has too.
echo '__constant__ int alone;' >variable.cu
echo 'template <int> __global__ void k() {} void NAME() { k<0><<<1, 1>>>(); }' >instance.cu
"$nvcc" -arch=sm_86 -dc kernels.cu
"$nvcc" -arch=sm_86 -dc instance.cu -DNAME=first
for source in variable instance; do
  "$nvcc" -gencode=arch=compute_86,code=sm_86 -c $source.cu -DNAME=second -o bare.o
  "$nvcc" -arch=sm_86 -dlink kernels.o instance.o -o link.o
  c++ main.cpp kernels.o instance.o link.o bare.o "${flags[@]}" -o mixed
  says 1 "no PTX for that target" -- "$cudacompat" audit mixed --min-driver 470
done

# Its own path to NVIDIA's runtime does not keep ours out.
toolkit=$(dirname "$(dirname "$(realpath "$nvcc")")")
"$nvcc" -arch=sm_86 main.cpp kernels.cu --cudart shared -o shared \
  -Xlinker --disable-new-dtags -Xlinker "-rpath=$toolkit/lib64:$toolkit/lib"
runs "$cudacompat" run -- ./shared
"$nvcc" -arch=sm_86 kernels.cu --cudart shared -shared -Xcompiler -fPIC -o libshared.so
runs "$cudacompat" run -- out/host ./libshared.so
says 1 "runtime needs driver" -- "$cudacompat" audit shared --min-driver 470
says 0 "nothing needs" -- "$cudacompat" audit shared "$work"/prefix/lib*/cudacompat --min-driver 470
echo 'extern "C" int launch(); int main(int count, char**) { return count > 1 ? launch() : 0; }' >idle.cpp
"$nvcc" -arch=sm_86 idle.cpp kernels.cu -o static
says 0 "static runtime" -- "$cudacompat" run -- ./static
says 2 "Cannot run" -- "$cudacompat" run -- ./absent
