#!/usr/bin/env bash
# usage: takeover.sh BUILD_FOLDER [PROGRAM...]
# How long a host that keeps asking goes without a path when the master changes, on 3,456 hosts under weft-sim.
# The programs are opensm and weftd by default.
# shellcheck source=../stock/common.sh
source "$(dirname "$0")/../stock/common.sh"

readonly fabric=fat-tree3:radix=24
# The managers share a leaf. The host that asks is the one that they find last.
readonly first=node0 second=node1 asker=node3455
# The host goes on asking for this long, so that the new master's first sweep is covered too.
readonly seconds_after=10
programs=("${@:2}")
((${#programs[@]})) || programs=(opensm weftd)

has_state() { shows "state $2 " on "$1" sminfo -D 0; }

has_copy() { on "$1" weftctl managers --json | jq -e '[.managers[].changes_behind] == [0, 0]' >/dev/null; }

# A standby reads the fabric when it starts, and again after it has been master.
await_standby() {
    eventually has_state "$1" 2
    [[ $program != weftd ]] || eventually has_copy "$1"
    sleep 3
}

# measure TITLE COMMAND...
measure() {
    local watcher gap lost asked
    on $asker weft-path-watch $seconds_after >watch 2>watch.log &
    watcher=$!
    eventually grep -qs asking watch
    "${@:2}" >event.log
    wait $watcher || fail "no other manager has answered after: $1"
    read -r gap lost asked < <(tail -n 1 watch)
    rm watch
    printf '%-8s %-32s %8d %8d %8d\n' "$program" "$1" "$gap" "$lost" "$asked"
}

# OpenSM polls its master as often as Weft does, and gives it up sooner than by default.
printf '%s\n' 'routing_engine ftree' >weftd.conf
printf '%s\n' 'routing_engine ftree' 'max_wire_smps 32' 'sminfo_polling_timeout 250' 'polling_retry_number 1' >opensm.conf

printf '%-8s %-32s %8s %8s %8s\n' Manager 'Takeover on 3,456 hosts' 'Gap (ms)' Lost Asked
for program in "${programs[@]}"; do
    manager=("$program" -F "$work/$program.conf")
    rm -rf simulation
    serve $fabric --manager none
    weft-sim start-manager $first -- "${manager[@]}" -p 9
    weft-sim wait --timeout 300
    weft-sim start-manager $second -- "${manager[@]}" -p 1
    await_standby $second
    measure 'The master is killed' weft-sim kill-manager $first
    measure 'It returns, and is handed over to' weft-sim start-manager $first -- "${manager[@]}" -p 9
    await_standby $second
    master=$first
    if [[ $program == weftd ]]; then
        measure 'weftctl handover' on $first weftctl handover
        await_standby $first
        master=$second
    fi
    measure "The master's host loses power" weft-sim power-off $master
    stop
done
