#!/usr/bin/env bash
# usage: stress.sh BUILD_FOLDER SECONDS WEFTD
# Queries, orders, reloads and faults at once, against a weftd that is built with ThreadSanitizer.
weftd=$(realpath "$3")
# shellcheck source=../stock/common.sh
source "$(dirname "$(realpath "$0")")/../stock/common.sh"

readonly end=$((SECONDS + $2)) port=$((20000 + $$ % 10000))
printf '%s\n' 'perfmgr TRUE' 'perfmgr_sweep_time_s 1' 'sweep_interval 1' 'log_flags 0x43' 'sa_db_dump TRUE' "http_listen 127.0.0.1:$port" >site.conf
# oneTBB is not instrumented, so its hand-overs would look like races. On one core it starts no worker.
# GCC's ThreadSanitizer cannot start under the address randomisation of recent kernels.
printf '#!/bin/sh\necho $$ >"%s"\nexec setarch -R taskset -c 0 "%s" "$@"\n' "$work/pid" "$weftd" >manager
chmod +x manager
export TSAN_OPTIONS=log_path=$work/race
serve fat-tree:leaves=6,spines=3,hosts=3 --manager "$work/manager" --manager-on node0 --manager-arg="-F$work/site.conf"
weft-sim wire training_time=0.05 load=0.5
daemon=$(<pid)

usage() { echo "$(find "/proc/$daemon/fd" -mindepth 1 | wc -l) $(awk '/^VmRSS/ { print $2 }' "/proc/$daemon/status") $(wc -c <manager.log)"; }
# repeat FUNCTION: a fault may well make a step fail, so only the rounds are counted.
repeat() {
    local rounds=0
    for ((; SECONDS < end; ++rounds)); do "$1" >/dev/null 2>&1 || true; sleep 0.2; done
    echo "$1: $rounds rounds"
}

queries() {
    on node5 saquery NR
    on node7 saquery -p
    on node9 saquery -g
}
looks() {
    local command
    for command in status links errors doctor groups events "capture $work/site"; do
        # shellcheck disable=SC2086
        on node0 weftctl $command
    done
    curl -s "http://127.0.0.1:$port/metrics"
}
past() {
    on node0 weftctl job start ring --hosts 'node[3,6,9,4,7,10]' --route ring
    on node0 weftctl links --since 10s
    on node0 weftctl doctor --at 2s
    curl -s "http://127.0.0.1:$port/api/v1/map?at=3s"
    on node0 weftctl job end ring
    on node0 weftctl job show ring
}
orders() {
    kill -HUP "$daemon"
    on node0 weftctl drain leaf1:4
    on node0 weftctl partition add red 'node[1-5]' --pkey 0x30 --ipoib
    kill -USR1 "$daemon"
    on node0 weftctl reroute
    on node0 weftctl undrain --all
    on node0 weftctl partition remove red
}
faults() {
    local cable=leaf$((2 + RANDOM % 4)):$((1 + RANDOM % 6))
    weft-sim cut "$cable"
    sleep 0.3
    weft-sim restore "$cable"
    ((RANDOM % 20)) || weft-sim reboot spine2
}

workers=()
for work_kind in queries looks past orders faults; do
    repeat $work_kind &
    workers+=($!)
done
sleep $(($2 / 2))
read -r descriptors memory log < <(usage)
wait "${workers[@]}"
weft-sim wait
read -r final_descriptors final_memory final_log < <(usage)
echo "Half way: $descriptors descriptors, $memory KiB, $log bytes of log. At the end: $final_descriptors, $final_memory, $final_log."
stop
! cat race.* 2>/dev/null || fail "ThreadSanitizer has reported the above"
# In the first minutes the daemon is still filling its caches.
(($2 < 300)) || ((final_descriptors <= descriptors && final_memory < memory * 5 / 4)) || fail "the daemon keeps growing"
