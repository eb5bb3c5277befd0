# shellcheck shell=bash
# A private working folder, background processes that end with the test, and checks that explain a failure.
set -euo pipefail

work=$(mktemp -d)
cd "$work"
export OSM_CACHE_DIR=$work OSM_TMP_DIR=$work
unset NOTIFY_SOCKET

clean_up() {
    local status=$? job
    for job in $(jobs -p); do kill -KILL "$job" 2>/dev/null || true; done
    wait 2>/dev/null
    ((status == 0)) || tail -n 40 "$work"/*.log
    rm -rf "$work"
}
trap clean_up EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# shows PATTERN COMMAND...: whether the command succeeds and prints a match.
shows() { "${@:2}" >last-output.log 2>&1 && grep -qE -- "$1" last-output.log; }

expect() { shows "$@" || fail "expected '$1' from: ${*:2}"; }

# eventually COMMAND...: the limit only ends a hung test, and is far beyond what any step needs.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*"
        sleep 0.1
    done
}
