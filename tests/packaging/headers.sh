#!/usr/bin/env bash
# headers.sh SOURCE NVCC...: the public headers under each compiler, and the code in the docs.
set -euo pipefail
source=$1
nvccs=("${@:2}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
flags=("-I$source/include" -I.)
strict=(-Wall -Wextra -Wpedantic -Wconversion -Werror -fsyntax-only)
cuda=$(dirname "$(dirname "$(realpath "${nvccs[0]}")")")
cuda=(-isystem "$cuda/include" -isystem "$cuda/targets/x86_64-linux/include")

for header in "$source"/include/cudacompat/{,detail/}*.hpp; do
  echo "#include <${header#"$source/include/"}>" >"alone_$(basename "$header" .hpp).cpp"
done
g++ -std=c++17 -fno-exceptions "${flags[@]}" "${strict[@]}" alone_*.cpp &
each_alone=$!

# The docs' examples use the templates. Each block is a function's body, or a file if it includes.
cat "$source/README.md" "$source"/docs/*.md | awk '
  /^```cpp$/ { inside = 1; body = ""; next }
  /^```$/ && inside { inside = 0; print "int example" ++count "() {\n" body "return 0;\n}" }
  inside && !/^#include/ { body = body $0 "\n" }
  END { if (count < 5) exit 1 }' >examples.inc
ours=$(cat alone_*.cpp "$source/tests/packaging/docs_prelude.hpp" && echo '#include "examples.inc"')
theirs=$'#include <cuda.h>\n#include <cuda_runtime.h>'
printf '%s\n' "$theirs" "$ours" >after.cpp
printf '%s\n' "$ours" "$theirs" >before.cpp
for compiler in g++ clang++; do
  "$compiler" -std=c++17 -fno-exceptions "${flags[@]}" "${cuda[@]}" "${strict[@]}" after.cpp
  "$compiler" -std=c++2b "${flags[@]}" "${cuda[@]}" "${strict[@]}" before.cpp
done
for nvcc in "${nvccs[@]}"; do
  for dialect in c++17 c++20; do
    "$nvcc" -std=$dialect -arch=compute_75 -Werror=all-warnings "${flags[@]}" -x cu -c before.cpp
  done
done
wait $each_alone

# The rules need no linking.
echo '#include <cudacompat/plan.hpp>
int main() { return cudacompat::plan({{}}, {{12, 0}, {86}}).size() != 1; }' >pure.cpp
g++ -std=c++17 "${flags[@]}" pure.cpp -o pure && ./pure

echo '#include <cudacompat/cudacompat.hpp>
void f(cudacompat::kernel<void(float*)> k, int* p) { k.launch({1, 1}, p).value(); }' >wrong.cpp
if g++ -std=c++17 "${flags[@]}" -fsyntax-only wrong.cpp 2>log; then exit 1; fi
grep -q "these arguments do not fit" log
[[ $(grep -c error: log) == 1 ]]
