#!/usr/bin/env bash
# usage: side_by_side.sh BUILD_FOLDER FABRIC ENGINE[,ENGINE...] [OPTIONS_FILE]
# Runs OpenSM and then Weft on ibsim, measures both in the same way, and prints the ratios.
# Both get the options in the file. With ROUTING_ONLY set, queries and repairs are left out.
build=$(realpath "$1")
fabric=$2 engine=$3
options=$(cat "${4:-/dev/null}") || exit
[[ ! -e $fabric ]] || fabric=$(realpath "$fabric")
# shellcheck source=../interop/common.sh
source "$(dirname "$(realpath "$0")")/../interop/common.sh"

PATH=$build/bin:$build/tests:$PATH:/usr/sbin
command -v opensm >/dev/null || fail "opensm is missing; install it, and see that its service stays off"
# Without the preload, everything below would reach for a real adapter.
shopt -s nullglob
preloads=(/usr/lib/*/umad2sim/libumad2sim.so /usr/lib*/umad2sim/libumad2sim.so)
((${#preloads[@]})) || fail "libumad2sim.so is missing; install ibsim-utils"
export IBSIM_SOCKNAME=weft-$$-${work##*/}
unset IBSIM_SERVER_NAME IBSIM_SERVER_PORT SIM_HOST
declare -A figure

now() { echo "${EPOCHREALTIME/[.,]/}"; }
# meter N: SMPs, time of the last, longest silence, time of the last table write, table writes.
meter() { od -An -td8 -j $((8 * $1)) -N8 meter | tr -d ' '; }
cpu_microseconds() { awk -v hertz="$(getconf CLK_TCK)" '{ printf "%.0f", ($14 + $15) * 1e6 / hertz }' "/proc/$manager/stat"; }
storm() { LD_PRELOAD=${preloads[0]} weft-path-storm "$@" <"${2:-guid}s" 2>storm.log; }

nanoseconds_per_query() {
    local before answers failures
    before=$(cpu_microseconds)
    read -r answers failures _ < <(storm 3 "$@")
    ((answers > 0 && failures == 0)) || fail "$failures path queries were not answered"
    echo $((($(cpu_microseconds) - before) * 1000 / answers))
}

# await COUNT: until the manager has said that often that its tables are in place, and has sent nothing for a second.
await() {
    local deadline=$((SECONDS + 1800))
    until (($(grep -c 'SUBNET UP' manager.log) >= $1 && $(now) - $(meter 1) > 1000000)); do
        kill -0 "$manager" || fail "the manager has exited"
        ((SECONDS < deadline)) || fail "the manager has not brought the subnet up in half an hour"
        sleep 0.2
    done
}

describe_fabric() {
    weftctl export ibnetdiscover --topology "$fabric" >fabric.net
    weftctl nodes --json --topology "$fabric" >nodes.json
    # On ibsim, a port's GUID is its node's and its number.
    jq -r '.nodes[] | select(.type == "adapter") | "\(.guid) \(.ports[0].port)"' nodes.json |
        while read -r guid port; do printf '%x\n' $((guid + port)); done >guids
    read -ra sizes < <(jq -r '.nodes | "-N \(length + 1) -S \(map(select(.type == "switch")) | length + 1) -P \(map(.port_count + 1) | add + 1)"' nodes.json)
    cable=$(weftctl links --json --topology "$fabric" | jq -r --slurpfile all nodes.json '
        ($all[0].nodes | map({(.guid): .type}) | add) as $type | [.links[] | select($type[.to.guid] == "switch")] |
        .[length / 3 | floor].from // empty | "\"S-\(.guid[2:])\"[\(.port)]"')
    host=$(jq -r '[.nodes[] | select(.type == "adapter")] | .[length / 2 | floor] | "\"H-\(.guid[2:])\"[\(.ports[0].port)]"' nodes.json)
    [[ $cable || ${ROUTING_ONLY:-} ]] || fail "$fabric has no cable between switches to cut; set ROUTING_ONLY=1"
}

# time_change FIGURE COMMAND: has ibsim change a cable, and awaits the manager. A change that writes no table has no time.
time_change() {
    local started writes count
    count=$(grep -c 'SUBNET UP' manager.log)
    started=$(now) writes=$(meter 4)
    echo "$2" >&"$console"
    await $((count + 1))
    figure[$1_writes]=$(($(meter 4) - writes))
    figure[$1]=$((${figure[$1_writes]} ? $(meter 3) - started : 0))
}

# measure PROGRAM [SETTING...]
measure() {
    local name=$1 simulator started answers failures wait
    mkdir "$name"
    printf '%s\n' "${@:2}" "$options" 'force_log_flush TRUE' "dump_files_dir $work/$name" >"$name.conf"
    ibsim -s "${sizes[@]}" -L 49152 fabric.net <console >ibsim.log 2>&1 &
    simulator=$!
    # A client that comes early waits for the simulator.
    LD_PRELOAD=${preloads[0]} smpquery -D nodeinfo 0 >/dev/null 2>&1
    : >manager.log
    head -c 40 /dev/zero >meter
    started=$(now)
    OSM_CACHE_DIR=$work/$name WEFT_METER=$work/meter LD_PRELOAD="$build/tests/libweft_meter.so ${preloads[0]}" \
        "$name" -F "$name.conf" -f "$work/manager.log" -s 0 -R "$engine" >console.log 2>&1 &
    manager=$!
    await 1
    grep -qiE "(${engine//,/|}) tables configured" manager.log ||
        fail "$name did not route with $engine; both managers must have the engine, and accept the fabric for it"
    figure[$name.start]=$(($(meter 1) - started))
    figure[$name.smps]=$(meter 0)
    figure[$name.route]=$(meter 2)

    if [[ ! ${ROUTING_ONLY:-} ]]; then
        figure[$name.by_gid]=$(nanoseconds_per_query)
        awk 'NR == FNR { is_host[$1]; next } { sub(/^0x0*/, "", $1) } $1 in is_host { print $2 }' guids "$name/guid2lid" >lids
        figure[$name.by_lid]=$(nanoseconds_per_query lid)

        time_change "$name.repair" "Unlink $cable"
        time_change "$name.cable_back" "ReLink $cable"
        time_change "$name.host_gone" "Unlink $host"
        time_change "$name.host_back" "ReLink $host"

        storm 3 >waits &
        sleep 1
        time_change "$name.busy_repair" "Unlink $cable"
        wait $!
        read -r answers failures wait <waits
        echo "$name, in 3 s around a repair: $answers path queries answered, $failures not; 99% within $wait ms"
    fi
    figure[$name.memory]=$(awk '/^VmHWM/ { print $2 }' "/proc/$manager/status")
    { kill -KILL "$manager" "$simulator" && wait "$manager" "$simulator"; } 2>/dev/null || true
}

# row TITLE OPENSM WEFT DIVISOR
row() {
    awk -v title="$1" -v a="$2" -v b="$3" -v unit="$4" '
        function shown(value) { return value ? sprintf(unit > 1 ? "%.3f" : "%d", value / unit) : "none" }
        BEGIN { printf "%-36s %10s %10s %8s\n", title, shown(a), shown(b), a && b ? sprintf("%.1f", a / b) : "" }'
}
both() { row "$1" "${figure[opensm.$2]}" "${figure[weftd.$2]}" "$3"; }

mkfifo console
exec {console}<>console
describe_fabric
[[ $engine == torus-2QoS || $engine == lash || $engine == dfsssp || $engine == nue ]] && qos=TRUE || qos=FALSE
# First, so that a mistake in the arguments shows at once.
printf '%s\n' "qos $qos" "$options" >options.conf
started=$(now)
weftctl route --json --topology fabric.net -R "$engine" -F options.conf >route.json ||
    fail "Weft does not route $fabric with $engine; see: weftctl route --topology $fabric -R $engine"
whole=$(($(now) - started))
measure opensm "qos $qos" 'max_wire_smps 32' 'use_ucast_cache TRUE'
measure weftd "qos $qos"

printf '%-36s %10s %10s %8s\n' "$engine on $(wc -l <guids) hosts" OpenSM Weft Ratio
row 'Route, and for Weft prove (s)' "${figure[opensm.route]}" "$(jq '.seconds * 1e6' route.json)" 1e6
row 'All of weftctl route (s)' "${figure[opensm.route]}" $whole 1e6
both 'Cold start (s)' start 1e6
both 'SMPs of that (thousands)' smps 1e3
both 'Peak memory (MiB)' memory 1024
if [[ ! ${ROUTING_ONLY:-} ]]; then
    both 'One cable fails (s)' repair 1e6
    both 'Table blocks of that' repair_writes 1
    both 'The same, in a storm of queries (s)' busy_repair 1e6
    both 'The cable returns (s)' cable_back 1e6
    both 'Table blocks of that' cable_back_writes 1
    both 'A host leaves (s)' host_gone 1e6
    both 'The host returns (s)' host_back 1e6
    both 'CPU per PathRecord by GID (us)' by_gid 1e3
    both 'CPU per PathRecord by LID (us)' by_lid 1e3
fi
