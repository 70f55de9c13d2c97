#!/usr/bin/env bash
# layers.sh SOURCE: each folder of src includes only from those that the manual lists before it.
set -euo pipefail
cd "$1"
mapfile -t listed < <(grep -oP '^\| `src/\K\w+' docs/architecture.md)
diff <(printf '%s\n' "${listed[@]}" | sort) <(find src/*/ -name '*pp' | cut -d/ -f2 | sort -u)
allowed=
for folder in "${listed[@]}"; do
  allowed+="${allowed:+|}$folder"
  if grep -rP "^#include \"(?!($allowed)/)\w+/" "src/$folder"; then exit 1; fi
done
