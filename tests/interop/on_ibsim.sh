# shellcheck shell=bash
# A private ibsim with fabric.net, managers on its hosts, and what infiniband-diags say of it.
# The test's first argument is weftd.
weftd=$(realpath "$1")
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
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

tell_ibsim() { echo "$1" >&"$console"; }

# start_manager NODE PRIORITY [SETTING...]. Without periodic sweeps, only a trap can tell it of a change.
start_manager() {
    mkdir -p "$1"
    : >"$1.log"
    printf '%s\n' "sm_priority $2" "${@:3}" >"$1.conf"
    OSM_CACHE_DIR=$work/$1 SIM_HOST=$1 LD_PRELOAD=${preloads[0]} \
        "$weftd" -F "$work/$1.conf" -f "$work/$1.log" -s 0 >"$1-console.log" 2>&1 &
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

read_lids() {
    expect 'Switch' on node5 ibnetdiscover
    local node
    for node in "${hosts[@]}" "${switches[@]}"; do
        lid[$node]=$(sed -n "s/^\[.*\"$node\" lid \([1-9][0-9]*\) .*/\1/p" last-output.log | sort -u)
        [[ ${lid[$node]} ]] || fail "$node has no LID"
    done
    [[ -z $(printf '%s\n' "${lid[@]}" | sort | uniq -d) ]] || fail "LIDs clash: ${lid[*]}"
}
