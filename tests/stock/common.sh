# shellcheck shell=bash
# Each test takes the build folder, and runs programs that we did not write on weft-sim.
build=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
# shellcheck source=../interop/common.sh
source "$here/../interop/common.sh"

PATH=$build/bin:$build/tests:$PATH:/usr/sbin
export TMPDIR=$work
unset WEFT_SIM_DIR
touch test.log

needs() {
    command -v "$1" >/dev/null && return
    [[ ${CI:-} != true ]] || fail "$1 is missing"
    echo "SKIPPED: $1 is missing"
    exit 77
}

# serve FABRIC [FLAG...]: starts the simulation that later commands act on.
serve() {
    export WEFT_SIM_DIR=$work/simulation
    rm -f ready
    ln -sf simulation/manager1/manager.log manager.log
    weft-sim serve "$@" --dir "$WEFT_SIM_DIR" >ready 2>serve.log &
    server=$!
    eventually is_ready
}

is_ready() {
    kill -0 "$server" 2>/dev/null || fail "weft-sim serve has exited"
    grep -qs WEFT_SIM_DIR= ready
}

stop() {
    weft-sim stop
    wait "$server" || fail "weft-sim serve exited with status $?"
}

# on NODE COMMAND...
on() { timeout 200 weft-sim exec --on "$1" -- "${@:2}"; }
