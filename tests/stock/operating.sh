#!/usr/bin/env bash
# weftctl beside the stock tools, in the steps of docs/operating.md.
source "$(dirname "$(realpath "$0")")/common.sh"

readonly fabric=fat-tree:leaves=4,spines=2,hosts=3

# start [SETTING...]
start() {
    printf '%s\n' 'perfmgr TRUE' 'perfmgr_sweep_time_s 1' "$@" >site.conf
    serve $fabric --manager-on node0 --manager-arg="-F$work/site.conf"
}
start
weft-sim wire training_time=0.05 load=0.3

ctl() { on node0 weftctl "$@"; }
# refuses PATTERN COMMAND...
refuses() { if "${@:2}" >last-output.log 2>&1 || ! grep -qE -- "$1" last-output.log; then fail "expected failure and '$1' from: ${*:2}"; fi; }
doctor_warns() { ! ctl doctor >last-output.log 2>&1 && grep -qE -- "$1" last-output.log; }
lid_of() { ctl nodes --json | jq --arg name "$1" '.nodes[] | select(.name | startswith($name)).ports[0].lid'; }

replace_a_cable() {
    weft-sim exec --on node0 -- weftctl events --follow >events.log &
    local follower=$!
    expect 'as expected' ctl diff $fabric
    weft-sim errors leaf2:5 20
    eventually shows '^leaf2 port 5 <-> spine1 port 3: [0-9]+ symbol errors' ctl errors
    expect 'SymbolErrorCounter:\.*[1-9]' on node5 perfquery "$(lid_of leaf2)" 5
    expect 'PortXmitData:\.*[1-9]' on node5 perfquery -x "$(lid_of leaf2)" 5
    on node5 perfquery -R "$(lid_of leaf2)" 5
    # A counter that is back at its old value by the next round hides that round's errors.
    eventually doctor_warns 'weftctl drain leaf2:5'
    expect 'from node6 mlx5_0, node7 mlx5_0, node8 mlx5_0$' ctl who-uses leaf2:5
    expect 'No host would be cut off' ctl what-if --fail leaf2:5
    refuses '3 host ports would be cut off' ctl what-if --fail leaf2:5 --fail spine0
    expect '^Engine +auto +updn' ctl what-if --engine updn
    expect 'it can be pulled' ctl drain leaf2:5
    ! shows '^0x[0-9a-f]+ 005' on node5 ibroute "$(lid_of leaf2)" || fail "the drained link has routes"
    expect 'collides on [1-9]' ctl contention --hosts 'node[0-11]' --pattern shift
    weft-sim cut leaf2:5
    eventually grep -q 'link down: .*leaf2 port 5' events.log
    kill -TERM $follower
    refuses '^missing +leaf2 port 5 <-> spine1 port 3' ctl diff $fabric
    weft-sim restore leaf2:5
    eventually shows 'leaf2 port 5 .* active .*drained' ctl links --problems
    expect 'no longer drained' ctl undrain leaf2:5
    expect '^0x[0-9a-f]+ 005' on node5 ibroute "$(lid_of leaf2)"
}

check_partitions() {
    expect changed ctl partition add red 'node[3-4]' --pkey 0x30 --ipoib
    expect '0x8030' on node5 smpquery pkeys "$(lid_of node3)"
    expect 'red +0x0030 .*node3 mlx5_0=full' ctl partitions
    eventually shows 'ff12:401b:8030' ctl groups
    refuses 'is empty' ctl partition remove red ''
    expect 'master .*this one' ctl managers
    local stored=("$WEFT_SIM_DIR"/manager1/weft-steering-*.json)
    rm "${stored[0]}" && mkdir "${stored[0]}"
    refuses 'a restart would undo it' ctl partition remove red
    rmdir "${stored[0]}"
}

check_files() {
    ctl capture "$work/site" >/dev/null
    expect '^ *node3' weftctl nodes --topology site.capture
    [[ $(weftctl path --topology site.capture node1 node11) == "$(ctl path node1 node11)" ]] || fail "the capture has other routes"
    expect 'SUBNET UP' weftd --simulate site.capture --once
    ctl export ibnetdiscover >site.ibnd
    on node5 ibnetdiscover >stock.ibnd
    expect 'as expected' weftctl diff stock.ibnd --topology site.ibnd
    refuses '^extra +leaf3 port 4' weftctl diff fat-tree:leaves=3,spines=2,hosts=3 --topology site.ibnd
    refuses '^slow .*4xHDR, expected 4xNDR' weftctl diff $fabric,rate=4xNDR --topology site.ibnd
    weft-sim cut leaf1:4
    weft-sim cut leaf3:4
    weft-sim plug leaf1:4 leaf3:4
    eventually shows 'leaf1 port 4 <-> leaf3 port 4|leaf3 port 4 <-> leaf1 port 4' ctl links
    refuses '^miscabled +leaf1 port 4 <-> spine0 port 2' ctl diff site.ibnd
}

# Field case. The queries would wait for minutes, far longer than this test does. So would an SMP that a cut catches on
# its way, which is why this has a simulation of its own.
check_signal_during_silence() {
    stop
    start 'transaction_timeout 100000'
    weft-sim fault leaf1 ignores_counter_queries=on
    sleep 2
    weft-sim stop-manager node0
    expect 'Exiting SM' cat manager.log
}

replace_a_cable
check_partitions
check_files
check_signal_during_silence
stop
