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
declare -A figure samples
readonly rounds=5 rack_size=24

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

# Weft leaves out a line that it has repeated too often, so its lines about single cables count too.
reports() { grep -cE 'SUBNET UP|link (up|down): .* changed' manager.log || true; }

# await COUNT: until the manager has said that often that its tables are in place, and has sent nothing for a second.
await() {
    local deadline=$((SECONDS + 1800))
    until (($(reports) >= $1 && $(now) - $(meter 1) > 1000000)); do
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
    # What fails again and again is held as flapping, so each round takes the next of these.
    mapfile -t cables < <(weftctl links --json --topology "$fabric" | jq -r --slurpfile all nodes.json '
        ($all[0].nodes | map({(.guid): .type}) | add) as $type | [.links[] | select($type[.to.guid] == "switch")] |
        .[length / 3 | floor:][].from | "\"S-\(.guid[2:])\"[\(.port)]"')
    mapfile -t hosts < <(jq -r '[.nodes[] | select(.type == "adapter")] | .[length / 2 | floor:][] | "\"H-\(.guid[2:])\"[\(.ports[0].port)]"' nodes.json)
    [[ ${cables[*]} || ${ROUTING_ONLY:-} ]] || fail "$fabric has no cable between switches to cut; set ROUTING_ONLY=1"
}

# change COMMAND: has ibsim change a cable, and awaits the manager.
change() {
    local count
    count=$(reports)
    echo "$1" >&"$console"
    await $((count + 1))
}

# note FIGURE VALUE: the figure is the median of its values.
note() {
    samples[$1]+=$2$'\n'
    figure[$1]=$(printf %s "${samples[$1]}" | sort -n | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }')
}

# time_change FIGURE COMMAND: a change that writes no table has no time.
time_change() {
    local count started writes
    count=$(reports)
    writes=$(meter 4) started=$(now)
    echo "$2" >&"$console"
    # Looking at the log and the meter would take a core from the manager.
    sleep 0.5
    await $((count + 1))
    writes=$(($(meter 4) - writes))
    note "$1_writes" "$writes"
    note "$1" $((writes ? $(meter 3) - started : 0))
}

# in_turn COMMAND PORT...: ibsim takes one line at a time.
in_turn() {
    local port
    for port in "${@:2}"; do
        echo "$1 $port" >&"$console"
        sleep 0.02
    done
}

reroute() { OSM_CACHE_DIR=$work/weftd weftctl reroute >reroute.log; }

# time_repair_beside FIGURE SECONDS COMMAND...: cuts the next cable that long after COMMAND has started. Other tables
# are being written too, so the repair ends with Weft's report of it.
time_repair_beside() {
    local cable=${cables[++cuts]} count started other month day clock microseconds
    count=$(grep -c 'link down:' manager.log)
    "${@:3}" &
    other=$!
    sleep "$2"
    started=$(now)
    echo "Unlink $cable" >&"$console"
    wait "$other"
    sleep 1
    await 1
    (($(grep -c 'link down:' manager.log) == count + 1)) || fail "Weft has not reported one lost cable"
    read -r month day clock microseconds _ < <(grep 'link down:' manager.log | tail -n 1)
    note "$1" $(($(date -d "$month $day $clock" +%s) * 1000000 + 10#$microseconds - started))
    change "ReLink $cable"
}

# The delays differ, so that the cuts meet all parts of the other work.
measure_busy_repairs() {
    local cuts=0 round rack
    for ((round = 1; round <= rounds; round++)); do
        rack=("${hosts[@]:round * rack_size:rack_size}")
        time_repair_beside alone 0 true
        in_turn Unlink "${rack[@]}"
        await 1
        time_repair_beside beside_boot "0.$((10 + 3 * round))" in_turn ReLink "${rack[@]}"
        time_repair_beside beside_routing "0.$((10 + 2 * round))" reroute
    done
}

# measure PROGRAM [SETTING...]
measure() {
    local name=$1 cable=${cables[0]:-} host simulator started answers failures wait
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
        for host in "${hosts[@]:0:rounds}"; do
            time_change "$name.host_gone" "Unlink $host"
            time_change "$name.host_back" "ReLink $host"
        done

        storm 3 >waits &
        sleep 1
        time_change "$name.busy_repair" "Unlink $cable"
        wait $!
        read -r answers failures wait <waits
        echo "$name, in 3 s around a repair: $answers path queries answered, $failures not; 99% within $wait ms"
    fi
    figure[$name.memory]=$(awk '/^VmHWM/ { print $2 }' "/proc/$manager/status")
    if [[ $name == weftd && ! ${ROUTING_ONLY:-} ]] && ((${#hosts[@]} > (rounds + 1) * rack_size && ${#cables[@]} > 3 * rounds)); then
        change "ReLink $cable"
        measure_busy_repairs
    fi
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
if [[ ${figure[alone]:-} ]]; then
    printf '\n%-36s %10s %10s %8s\n' 'Weft reports a repair' Busy Idle Ratio
    row 'While hosts boot (s)' "${figure[beside_boot]}" "${figure[alone]}" 1e6
    row 'While a fresh routing runs (s)' "${figure[beside_routing]}" "${figure[alone]}" 1e6
fi
