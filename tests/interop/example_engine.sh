#!/usr/bin/env bash
# usage: example_engine.sh CMAKE BUILD_FOLDER C_COMPILER
# The example engine builds against the installed header alone, and an installed weftd routes with it or says why not.
cmake=$1
build=$(realpath "$2")
cc=$3
here=$(dirname "$(realpath "$0")")
source "$here/common.sh"

DESTDIR=$work/root "$cmake" --install "$build" --prefix /opt/weft >install.log
weftd=$(find "$work/root" -type f -not -path '*/completions/*' -name weftd)
mkdir engines

# build_engine [SED_SCRIPT]: the example, with a mistake put into it.
build_engine() {
    sed "${1-}" "$here/../../examples/engine/spanning_tree.c" >engine.c
    "$cc" -std=c99 -Wall -Wextra -Wpedantic -Werror -shared -fPIC -I root/opt/weft/include \
        -o engines/spanning_tree.so engine.c
}

configure() { printf '%s\n' 'routing_engine: spanning_tree' "plugin_directory: $work/engines" "$@" >weft.yaml; }

sweep_once() {
    rm -f weftd.log
    touch weftd.log
    timeout 60 "$weftd" --simulate torus:size=4x4 -F weft.yaml -o -f "$work/weftd.log" >console.log 2>&1
}

does_not_start() {
    ! sweep_once || fail "weftd started, though: $1"
    expect "$1" cat console.log
}

is_passed_over() {
    sweep_once || fail "weftd exited with status $?"
    expect "spanning_tree passed over: .*$1" cat weftd.log
    expect 'auto tables configured on all switches' cat weftd.log
}

build_engine
configure 'lmc: 1'
sweep_once || fail "weftd exited with status $?"
expect 'spanning_tree: one spanning tree' cat weftd.log
expect 'spanning_tree tables configured on all switches' cat weftd.log
expect 'SUBNET UP' cat weftd.log

configure 'engine_options: {spanning_tree_root: leaf0}'
does_not_start 'spanning_tree_root must be a GUID'
configure 'engine_options: {spanning_tree_root: 0x1234}'
is_passed_over 'not a switch of this fabric'

configure
build_engine 's/= WEFT_ABI_VERSION/= 99/'
does_not_start 'ABI version 99'
build_engine 's/weft_engine_entry/another_entry/'
does_not_start 'does not export weft_engine_entry'
build_engine 's/= to->port/= 200/'
is_passed_over 'port 200'
build_engine '/lfts\[to->attached_to\]/s/to->port/fabric->links[fabric->switches[to->attached_to].first_link].port/'
is_passed_over 'loop'
