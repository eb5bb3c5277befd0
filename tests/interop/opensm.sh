#!/usr/bin/env bash
# usage: opensm.sh WEFTD WEFTCTL
# weftd and OpenSM share a subnet on stock ibsim, each as master and as standby, and hand it over both ways.
opensm=$(PATH=$PATH:/usr/sbin command -v opensm) || {
    echo "SKIPPED: opensm is not installed"
    exit 77
}
weftctl=$(realpath "$2")
source "$(dirname "$(realpath "$0")")/on_ibsim.sh"

readonly opensm_host=node0 weft_host=node2

# start_opensm PRIORITY [POLLING_MS]. Its default timers would take a minute to give up on a master.
# With spine0 as its only root, it makes routes that Weft would not.
start_opensm() {
    local home=$work/$opensm_host
    mkdir -p "$home"
    : >"$opensm_host.log"
    echo 0x200003 >roots
    printf '%s\n' "sm_priority $1" 'sweep_interval 0' "sminfo_polling_timeout ${2-300}" 'polling_retry_number 3' \
        'routing_engine updn' "root_guid_file $work/roots" \
        "log_file $work/$opensm_host.log" 'force_log_flush TRUE' "dump_files_dir $home" >opensm.conf
    OSM_CACHE_DIR=$home OSM_TMP_DIR=$home SIM_HOST=$opensm_host LD_PRELOAD=${preloads[0]} \
        "$opensm" -F "$work/opensm.conf" >"$opensm_host-console.log" 2>&1 &
    pid[$opensm_host]=$!
}

# ibsim notices a death only when it has a MAD to deliver, and then clears IsSM even if a new manager has the port.
is_forgotten() {
    on node5 sminfo -t 50 "${lid[$1]}" >/dev/null 2>&1 || true
    shows '^CapMask' on "$1" smpquery -D portinfo 0 && ! grep -qw IsSM last-output.log
}

kill_manager() {
    { kill -KILL "${pid[$1]}" && wait "${pid[$1]}"; } 2>/dev/null || true
    eventually is_forgotten "$1"
}

is_stopped() { ! grep -h '^State:' /proc/"${pid[$1]}"/task/*/status | grep -qv stopped; }

# weft_status JQ_FILTER
weft_status() { OSM_CACHE_DIR=$work/$weft_host "$weftctl" status --json | jq -e "$1"; }

is_in_state() { shows "SMINFO_$2" on node5 sminfo "${lid[$1]}"; }

all_follow() {
    local node
    for node in "${hosts[@]}" "${switches[@]}"; do
        shows "^SMLid:\.*${lid[$1]}\$" on node5 smpquery portinfo "${lid[$node]}" || return
    done
}

# leads MASTER: it says so, every port agrees, and its SA answers.
leads() {
    is_in_state "$1" MASTER && all_follow "$1" &&
        shows "dlid\.*${lid[node3]}\$" on node5 saquery -p --src-to-dst "${lid[node5]}:${lid[node3]}"
}

lids() {
    read_lids
    local node
    for node in "${hosts[@]}" "${switches[@]}"; do echo "$node ${lid[$node]}"; done
}

host_routes() {
    local node
    for node in "${switches[@]}"; do on node5 ibroute "${lid[$node]}" 2>/dev/null | grep "'node" | sed "s/^/$node /"; done
}

# is_unchanged lids|host_routes
is_unchanged() { "$1" | diff "$1.before" - || fail "$1 have changed"; }

# The steps of docs/migration.md, on OpenSM's own host, configuration and cache directory.
check_migration() {
    local in_place=(env "OSM_CACHE_DIR=$work/$opensm_host" "SIM_HOST=$opensm_host" "LD_PRELOAD=${preloads[0]}" "$weftd" -F "$work/opensm.conf")
    start_opensm 5
    eventually has_logged $opensm_host 'SUBNET UP'
    lids >lids.before
    host_routes >host_routes.before
    expect 'Routes to hosts: 0 table entries move, 0 are new' "${in_place[@]}" --dry-run
    kill_manager $opensm_host

    "${in_place[@]}" --once -f "$work/migration.log" >migration-console.log 2>&1 || fail "weftd exited with status $?"
    expect 'adopted the running tables of another manager' cat migration.log
    is_unchanged lids
    is_unchanged host_routes

    eventually is_forgotten $opensm_host
    start_opensm 5
    eventually has_logged $opensm_host 'SUBNET UP'
    is_unchanged lids
    kill_manager $opensm_host
}

check_weft_stands_by() {
    start_opensm 5
    eventually has_logged $opensm_host 'SUBNET UP'
    lids >lids.before
    host_routes >host_routes.before
    (($(wc -l <host_routes.before) == ${#hosts[@]} * ${#switches[@]})) || fail "OpenSM's routes could not be read"

    start_manager $weft_host 1
    eventually is_in_state $weft_host STANDBY
    eventually shows true weft_status '.sweeps > 0'
    expect true weft_status '.smps.gets > 0 and .smps.sets == 0'
    eventually leads $opensm_host
    is_unchanged lids
    is_unchanged host_routes
    stop_manager $weft_host
}

check_handover_to_weft() {
    start_manager $weft_host 10
    eventually has_logged $weft_host 'SUBNET UP'
    expect 'adopted the running tables of another manager' cat $weft_host.log
    eventually leads $weft_host
    eventually is_in_state $opensm_host STANDBY
    is_unchanged lids
    is_unchanged host_routes
    hosts_reach "${hosts[@]}" "${switches[@]}" || fail "the adopted routes have gaps"

    # Only if Weft's own routes differ has the above shown an adoption.
    OSM_CACHE_DIR=$work/$weft_host "$weftctl" reroute >reroute.log
    eventually has_new_routes
}

has_new_routes() { ! host_routes | cmp -s host_routes.before -; }

check_opensm_stands_by_and_takes_over() {
    kill_manager $opensm_host
    start_opensm 5
    eventually has_logged $opensm_host 'Entering STANDBY state'
    # Twice as long as it would put up with a silent master.
    sleep 3
    (($(grep -c 'Entering' $opensm_host.log) == 2)) || fail "OpenSM did not stay standby"
    is_in_state $opensm_host STANDBY || fail "OpenSM is not standby"
    leads $weft_host || fail "weftd is no longer master"

    # ibsim never times out a poll that weftd takes with it, and OpenSM would wait for that one for ever. So OpenSM
    # pauses, and a question that queues behind its last poll shows that this has been answered.
    kill -STOP "${pid[$opensm_host]}"
    eventually is_stopped $opensm_host
    eventually is_in_state $weft_host MASTER
    kill_manager $weft_host
    kill -CONT "${pid[$opensm_host]}"
    eventually has_logged $opensm_host 'SUBNET UP'
    eventually leads $opensm_host
    is_unchanged lids
}

# An OpenSM that polls a worse master sends it a trap, and finishes no sweep until that is repressed or times out. On
# ibsim neither happens, so here it is weftd that steps below OpenSM, between two polls.
check_handover_to_opensm() {
    kill_manager $opensm_host
    start_manager $weft_host 10
    eventually has_logged $weft_host 'SUBNET UP'
    start_opensm 5 600000
    eventually has_logged $opensm_host 'Entering STANDBY state'
    eventually leads $weft_host

    echo 'sm_priority 1' >$weft_host.conf
    kill -HUP "${pid[$weft_host]}"
    eventually has_logged $opensm_host 'SUBNET UP'
    eventually leads $opensm_host
    is_in_state $weft_host STANDBY || fail "weftd is not standby"
    is_unchanged lids
    hosts_reach "${hosts[@]}" || fail "routes went with the handover"
}

# start_answering_opensm PRIORITY. On a busy machine, one that starts beside a worse master on ibsim now and then stops
# answering anybody, even sminfo. No manager could hand over to that one. One that answers is left for the test to judge.
start_answering_opensm() {
    local deadline
    for _ in 1 2 3 4; do
        start_opensm "$1"
        deadline=$((SECONDS + 8))
        until is_in_state $opensm_host MASTER || ((SECONDS >= deadline)); do sleep 0.1; done
        ! is_in_state $opensm_host '' || return 0
        echo "OpenSM does not answer sminfo, and is started again"
        kill_manager $opensm_host
    done
    fail "OpenSM keeps falling silent"
}

# For the reason above, only the election can be checked.
check_handover_to_starting_opensm() {
    kill_manager $opensm_host
    stop_manager $weft_host
    start_manager $weft_host 10
    eventually leads $weft_host
    start_answering_opensm 15
    eventually is_in_state $opensm_host MASTER
    is_in_state $weft_host STANDBY || fail "weftd is not standby"
    stop_manager $weft_host
}

start_ibsim
check_migration
check_weft_stands_by
check_handover_to_weft
check_opensm_stands_by_and_takes_over
check_handover_to_opensm
check_handover_to_starting_opensm
