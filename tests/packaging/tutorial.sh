#!/usr/bin/env bash
# tutorial.sh SOURCE BUILD: follows the tutorial. A block that starts with a file's name is saved,
# a shell block is run, and each line of a text block must be in what the last one printed.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$2" --prefix "$work/prefix" >/dev/null
export PATH=$work/prefix/bin:$PATH CMAKE_PREFIX_PATH=$work/prefix
mkdir "$work/project"
cd "$work/project"

checked=0
follow() {
  local name line
  case $1 in
    cmake | cuda)
      read -r _ name <<<"$2"
      printf '%s' "$2" >"$name"
      ;;
    sh) bash -c "$2" 2>&1 | tr -s ' \n' ' ' >"$work/printed" || true ;; # Some steps are meant to fail.
    text)
      while read -r line; do
        grep -qF -- "$(tr -s ' ' <<<"$line")" "$work/printed" ||
          { echo "Not printed: $line" && cat "$work/printed" && exit 1; }
      done <<<"${2%$'\n'}"
      checked=$((checked + 1))
      ;;
  esac
}

kind="" block=""
while IFS= read -r -u 3 line; do
  if [[ $line == '```' ]]; then
    follow "$kind" "$block"
  elif [[ $line == '```'* ]]; then
    kind=${line#'```'} block=""
  else
    block+=$line$'\n'
  fi
done 3<"$1/docs/tutorial.md"
((checked == 5))
