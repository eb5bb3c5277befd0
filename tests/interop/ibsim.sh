#!/usr/bin/env bash
# usage: ibsim.sh WEFTD
# Runs weftd through libibumad on stock ibsim, and lets infiniband-diags say what it did.
weftd=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
source "$here/common.sh"

PATH=$PATH:/usr/sbin
export IBSIM_SOCKNAME=weft-$$-${work##*/}
unset IBSIM_SERVER_NAME IBSIM_SERVER_PORT
readonly hosts=(node0 node1 node2 node3 node4 node5)
readonly switches=(leaf0 leaf1 leaf2 spine0 spine1)
declare -A lid pid

# Without the preload, everything below would reach for a real adapter.
shopt -s nullglob
preloads=(/usr/lib/*/umad2sim/libumad2sim.so /usr/lib*/umad2sim/libumad2sim.so)
((${#preloads[@]})) || fail "libumad2sim.so is missing; install ibsim-utils"

# on NODE COMMAND...
on() { timeout 20 env SIM_HOST="$1" LD_PRELOAD="${preloads[0]}" "${@:2}"; }

port_field() { on "$1" smpquery -D portinfo 0 2>/dev/null | sed -n "s/^$2:\.*//p"; }

start_ibsim() {
    mkfifo console
    exec {console}<>console
    ibsim -s "$here/fabric.net" <console >ibsim.log 2>&1 &
    # A client that comes early waits for the simulator.
    expect 'Channel Adapter' on node5 smpquery -D nodeinfo 0
}

# start_manager NODE PRIORITY. Without periodic sweeps, only a trap can tell it of a change.
start_manager() {
    mkdir "$1"
    touch "$1.log"
    OSM_CACHE_DIR=$work/$1 SIM_HOST=$1 LD_PRELOAD=${preloads[0]} \
        "$weftd" -F "$work/empty.conf" -f "$work/$1.log" -s 0 -p "$2" >"$1-console.log" 2>&1 &
    pid[$1]=$!
}

stop_manager() {
    kill -TERM "${pid[$1]}"
    wait "${pid[$1]}" || fail "the manager on $1 exited with status $? on SIGTERM"
}

has_logged() {
    kill -0 "${pid[$1]}" 2>/dev/null || fail "the manager on $1 has exited"
    grep -q "$2" "$1.log"
}

has_active_ports() { shows 'Active' on node5 iblinkinfo && (($(grep -c 'Active/ *LinkUp' last-output.log) == $1)); }

reaches() { shows "^To .*\"$2\"" on node5 ibtracert "${lid[$1]}" "${lid[$2]}"; }

hosts_reach() {
    local from to
    for from in "${hosts[@]}"; do
        for to; do [[ $from == "$to" ]] || reaches "$from" "$to" || return; done
    done
}

check_cold_start() {
    start_manager node0 10
    eventually has_logged node0 'SUBNET UP'
    has_logged node0 'tables configured on all switches' || fail "the engine was not logged"
    has_active_ports 24 || fail "not every cabled port is Active"

    expect 'Switch' on node5 ibnetdiscover
    local node
    for node in "${hosts[@]}" "${switches[@]}"; do
        lid[$node]=$(sed -n "s/^\[.*\"$node\" lid \([1-9][0-9]*\) .*/\1/p" last-output.log | sort -u)
        [[ ${lid[$node]} ]] || fail "$node has no LID"
    done
    [[ -z $(printf '%s\n' "${lid[@]}" | sort | uniq -d) ]] || fail "LIDs clash: ${lid[*]}"
    hosts_reach "${hosts[@]}" "${switches[@]}" || fail "ibtracert found no route"
    expect "sm lid ${lid[node0]} .*priority 10 .*SMINFO_MASTER" on node5 sminfo
}

# ibsim has no RMPP, so each query asks for one record.
check_queries() {
    expect 'Class version\.*2' on node5 saquery -c
    expect 'NodeDescription\.*node3' on node5 saquery NodeRecord "${lid[node3]}"
    expect "SMLid:\.*${lid[node0]}\$" on node5 saquery PortInfoRecord "${lid[node3]}/1"
    expect "dlid\.*${lid[node3]}\$" on node5 saquery -p --src-to-dst "${lid[node5]}:${lid[node3]}"
    # Exactly 2048 bytes and 10 Gb/s: all that ibsim's ports can do.
    grep -q 'mtu\.*0x84' last-output.log || fail "the path has the wrong MTU"
    grep -q 'rate\.*0x83' last-output.log || fail "the path has the wrong rate"
}

check_link_failure() {
    reaches node2 node4 || fail "no route to break"
    local spine
    spine=$(grep -o 'spine[01]' last-output.log)
    echo "Unlink \"$spine\"[2]" >&"$console"
    eventually has_active_ports 22
    eventually hosts_reach "${hosts[@]}"
    reaches node2 node4 || fail "the repaired route broke again"
    ! grep -q "$spine" last-output.log || fail "the route still crosses $spine"

    echo "ReLink \"$spine\"[2]" >&"$console"
    eventually has_active_ports 24
    eventually hosts_reach "${hosts[@]}" "${switches[@]}"
}

check_standby() {
    start_manager node2 1
    eventually shows 'SMINFO_STANDBY' on node5 sminfo "${lid[node2]}"
    expect 'SMINFO_MASTER' on node5 sminfo "${lid[node0]}"
    local node
    for node in "${hosts[@]}"; do
        [[ $(port_field "$node" SMLid) == "${lid[node0]}" ]] || fail "$node has changed its manager"
    done
    stop_manager node2
}

check_stop() {
    stop_manager node0
    has_active_ports 24 || fail "ports went down with the manager"
    hosts_reach "${hosts[@]}" || fail "routes went with the manager"
}

touch empty.conf
start_ibsim
check_cold_start
check_queries
check_link_failure
check_standby
check_stop
