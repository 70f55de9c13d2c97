#!/usr/bin/env bash
# tidy.sh BUILD: clang-tidy on each C++ file of ours that this build compiles, and on the fuzzer.
set -euo pipefail
{
  jq -r '.[].file' "$1/compile_commands.json" | grep '\.cpp$' | grep -v "^$PWD/build/" | sort -u
  echo "$PWD/tests/fuzz/readers.cpp"
} | xargs -d '\n' -P "$(nproc)" -n 1 clang-tidy -p "$1" --quiet \
  --extra-arg=-Wno-unknown-argument --extra-arg=-Qunused-arguments "--extra-arg=-I$PWD/src" 2>&1 |
  { grep -v 'warnings\? generated\.$' || true; }
