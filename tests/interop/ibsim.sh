#!/usr/bin/env bash
# usage: ibsim.sh WEFTD
# Runs weftd through libibumad on stock ibsim, and lets infiniband-diags say what it did.
source "$(dirname "$(realpath "$0")")/on_ibsim.sh"

check_cold_start() {
    start_manager node0 10
    eventually has_logged node0 'SUBNET UP'
    has_logged node0 'tables configured on all switches' || fail "the engine was not logged"
    has_active_ports 24 || fail "not every cabled port is Active"

    read_lids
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
    tell_ibsim "Unlink \"$spine\"[2]"
    eventually has_active_ports 22
    eventually hosts_reach "${hosts[@]}"
    reaches node2 node4 || fail "the repaired route broke again"
    ! grep -q "$spine" last-output.log || fail "the route still crosses $spine"

    tell_ibsim "ReLink \"$spine\"[2]"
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

start_ibsim
check_cold_start
check_queries
check_link_failure
check_standby
check_stop
