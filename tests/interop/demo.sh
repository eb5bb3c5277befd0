#!/usr/bin/env bash
# usage: demo.sh BIN_FOLDER
# The demo shows the subnet and a path, on one screen.
set -euo pipefail

readonly screen_lines=30
output=$("$(dirname "$0")/../../tools/demo" "$1")
echo "$output"
grep -q 'SUBNET UP' <<<"$output"
grep -q 'node647' <<<"$(tail -n 8 <<<"$output")"
(($(wc -l <<<"$output") <= screen_lines))
