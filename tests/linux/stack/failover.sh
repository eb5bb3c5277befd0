#!/usr/bin/env bash
# Run in the guest: host 3 pings host 2 and resolves routes to it, while cables and the managers on hosts 0 and 1 fail.
# Each host has its own leaf. OpenSM is only measured: what it loses is counted, and fails nothing.
# shellcheck source=in_guest.sh
source "$(dirname "$0")/in_guest.sh"

readonly trace=/sys/kernel/tracing
# What rdma_cm makes of an answer with any status but 0.
readonly refusal='failed the route: Invalid argument'
readonly row='%-28s %9s %8s %7s %11s %8s\n'
rounds=0

# The client sees the same error whether a manager refuses a query or the kernel of a host without one does. The
# kernel's trace of what programs write tells the two apart.
trace_errors_of_managers() {
    mount -t tracefs tracefs $trace
    # SA class, and the attribute PathRecord in the wire's byte order.
    echo 'mgmt_class == 3 && attr_id == 0x3500 && mad_status != 0' >$trace/events/ib_umad/ib_umad_write/filter
    echo 1 >$trace/events/ib_umad/ib_umad_write/enable
}

errors_of_managers() { grep -v '^#' $trace/trace; }

is_master() { [[ $(port 2 sm_lid) == "$(port "$1" lid)" && $(port 3 sm_lid) == "$(port "$1" lid)" ]]; }

stands_by() {
    shows SMINFO_STANDBY sminfo -C weft2 "$(lid "$1")" || return
    [[ $manager != weftd ]] || shows 'up to date' ctl $((1 - $1)) managers
}

successes() { grep -cE 'resolved|bytes from' "$1" || true; }
has_more_than() { (($(successes "$1") > $2)); }

await_traffic() {
    local file
    for file in resolutions pings; do eventually has_more_than $file $(($(successes $file) + 5)); done
}

# A new address makes host 2 create a group, and host 3 join it. Without its neighbours, host 3 has to broadcast.
await_ipoib() {
    rounds=$((rounds + 1))
    at 2 ip address add "fd00::$rounds:12/64" dev ib2 nodad
    at 3 ip neighbour flush all
    eventually pings 3 "fd00::$rounds:12"
    eventually pings 3 10.0.0.12
}

# In milliseconds, between two successes.
longest_gap() {
    awk -F '[][]' '/resolved|bytes from/ { if (last && $2 - last > gap) gap = $2 - last; last = $2 }
        END { printf "%d", gap * 1000 }' "$1"
}

# disturb TITLE lossless|refusals COMMAND...: the command returns when the subnet has settled.
disturb() {
    local resolver pinger refused failed
    : >resolutions
    : >pings
    nsenter --net=/run/netns/host3 rdma_resolve 10.0.0.12 4000 repeat >>resolutions &
    resolver=$!
    nsenter --net=/run/netns/host3 ping -n -D -i 0.05 10.0.0.12 >>pings &
    pinger=$!
    await_traffic
    "${@:3}"
    sim wait
    await_traffic
    kill $resolver $pinger
    wait $resolver || fail "rdma_resolve has failed"
    wait $pinger || true
    await_ipoib

    refused=$(grep -c "$refusal" resolutions || true)
    failed=$(($(grep -c failed resolutions || true) - refused))
    # shellcheck disable=SC2059
    printf "$row" "$1" "$(successes resolutions)" "$refused" $failed "$(longest_gap resolutions)" "$(longest_gap pings)"
    grep -vE "resolved|$refusal" resolutions | cut -d ' ' -f 2- | sort | uniq -c || true
    if [[ $manager == weftd ]]; then
        ! errors_of_managers || fail "$1: a manager has answered a path query with an error"
        ((failed == 0)) || fail "$1: resolutions have failed"
        [[ $2 == refusals ]] || ((refused == 0)) || fail "$1: the kernel has refused resolutions"
    else
        echo "    errors from a manager: $(errors_of_managers | wc -l)"
    fi
    : >$trace/trace
}

# The trace must be able to show an error. Host 2 is off, but host 3 still knows its address.
check_trace() {
    eventually pings 3 10.0.0.12
    at 3 ip neighbour change 10.0.0.12 dev ib3 nud permanent
    sim cut node4
    eventually shows "$refusal" at 3 rdma_resolve 10.0.0.12 4000
    errors_of_managers >>test.log || fail "the trace does not show that the manager has refused a path"
    at 3 ip neighbour delete 10.0.0.12 dev ib3
    sim restore node4
    sim wait
    await_ipoib
    : >$trace/trace
}

# The second cut finds all of the leaf's routes on its cable, unless they have gone back to the first.
cut_uplinks() {
    local uplink
    for uplink in leaf3:3 leaf3:4; do
        sim cut $uplink
        sim wait
        await_traffic
        sim restore $uplink
        sim wait
    done
}

# restart SIGNAL
restart() {
    stop_manager 0 "$1"
    start_manager 0 -p 5
}

kill_master() {
    stop_manager 0 KILL
    eventually is_master 1
}

# hand_over FROM TO COMMAND...
hand_over() {
    "${@:3}" >>test.log
    eventually is_master "$2"
    ! kill -0 "${manager_process[$1]}" 2>/dev/null || eventually stands_by "$1"
}

trace_errors_of_managers
if [[ $manager == weftd ]]; then
    (umask 077 && echo 0123456789abcdef0123456789abcdef >secret)
    echo "manager_secret_file $work/secret" >opensm.conf
else
    printf '%s\n' 'sminfo_polling_timeout 250' 'polling_retry_number 1' >opensm.conf
fi
start_manager 0 -p 5
start_ipoib 2 3
sim wire training_time=0.2
sim wait
await_ipoib
check_trace

# shellcheck disable=SC2059
printf "$row" '' resolved refused failed 'gap in ms' 'of pings'
disturb 'cables are cut' lossless cut_uplinks
disturb 'restart' refusals restart TERM
disturb 'restart after a kill' refusals restart KILL

start_manager 1 -p 1
eventually stands_by 1
disturb 'kill beside a standby' refusals kill_master
disturb 'handover by priority' lossless hand_over 1 0 start_manager 0 -p 5
if [[ $manager == weftd ]]; then
    disturb 'handover by order' lossless hand_over 0 1 ctl 0 handover
    disturb 'handover on SIGTERM' lossless hand_over 1 0 stop_manager 1 TERM
fi
step "done"
