#!/usr/bin/env bash
# Makes the Wine prefix, and copies these DLLs into its System32.
set -euo pipefail
wineboot --init >/dev/null 2>&1
cp "$@" "$WINEPREFIX/drive_c/windows/system32/"
