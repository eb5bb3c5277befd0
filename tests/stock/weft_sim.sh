#!/usr/bin/env bash
# usage: weft_sim.sh BUILD_FOLDER
# weft-sim as its page in the manual describes it, judged by infiniband-diags.
source "$(dirname "$0")/common.sh"

readonly fabric=fat-tree:leaves=6,spines=3,hosts=8

# ends_with STATUS PATTERN COMMAND...
ends_with() {
    local status=0
    "${@:3}" >last-output.log 2>&1 || status=$?
    ((status == $1)) || fail "status $status, not $1, from: ${*:3}"
    [[ -z $2 ]] || grep -qE -- "$2" last-output.log || fail "expected '$2' from: ${*:3}"
}

has_ended() { [[ ! -e /proc/$1 ]] || grep -qs '^State:.*Z' "/proc/$1/status"; }
leaves_nothing() { ! compgen -G "$work/weft-sim-*" >/dev/null || fail "a private directory was left behind"; }
count() { "${@:2}" 2>&1 | grep -c -- "$1" || true; }

check_run() {
    (($(count 'NodeRecord dump' weft-sim run $fabric -- saquery NR) == 57)) || fail "saquery does not list 57 nodes"
    expect 'node3 mlx5_0' weft-sim run $fabric --on node3 -- smpquery -D nodedesc 0
    expect 'Priority +9' weft-sim run $fabric --manager-arg=-p9 -- weftctl status
    expect 'State: Initializing' weft-sim run pair --manager none -- ibstat
    ends_with 7 '' weft-sim run pair -- sh -c 'sleep 600 & echo $! >orphan; exit 7'
    has_ended "$(<orphan)" || fail "a program outlived the simulation"
    ends_with 127 'cannot run' weft-sim run pair -- ./absent
    ends_with 125 'lmc.*expected a number' weft-sim run pair --manager-arg=--lmc=9 -- true
    ends_with 125 'nothing has the name' weft-sim run pair --on nobody -- true
    ends_with 125 'neither empty' weft-sim run pair --dir "$work" -- true
    printf '#!/bin/sh\nexec sleep 600\n' >idle && chmod +x idle
    ends_with 125 'no manager has opened a port' weft-sim run pair --manager ./idle --timeout 0 -- true
    leaves_nothing
}

check_signal() {
    weft-sim run pair -- sh -c 'echo $$ >started; exec sleep 600' &
    eventually test -s started
    kill -TERM $!
    ends_with 143 '' wait $!
    has_ended "$(<started)" || fail "the command outlived the simulation"
    leaves_nothing
}

check_sysfs() {
    expect 'SM lid: 1$' on node9 ibstat
    expect 'Number of ports: 0|Switch' on leaf1 ibstat
    expect '^0xffff$' on node9 cat /sys/class/infiniband/sim0/ports/1/pkeys/0
    expect '^fe80:' on node9 cat /sys/class/infiniband/sim0/ports/1/gids/0
    # One process sees the change.
    # shellcheck disable=SC2016
    expect 'ACTIVE.*DOWN' on node9 sh -c 'f=/sys/class/infiniband/sim0/ports/1/state
        read -r before <$f; weft-sim cut node9; read -r after <$f; echo "$before $after"'
    weft-sim restore node9
    weft-sim wait
    expect 'State: Active' on node9 ibstat
    ends_with 1 'No such file' on node9 env WEFT_SIM_DIR="$work/absent" cat /sys/class/infiniband_mad/abi_version
}

check_many_programs() {
    local host jobs=()
    for host in {10..29}; do
        on "node$host" saquery -t 20000 NR >"nodes$host" &
        jobs+=($!)
    done
    wait "${jobs[@]}"
    (($(cat nodes[12]? | grep -c 'NodeRecord dump') == 20 * 57)) || fail "a table was incomplete"
}

check_faults() {
    weft-sim cut leaf0:9
    ends_with 1 'has no cable' weft-sim cut leaf0:9
    weft-sim wait
    (($(count Active/ on node5 iblinkinfo) == 130)) || fail "the cut link is still Active"
    weft-sim restore leaf0:9
    weft-sim wire training_time=3600
    weft-sim reboot leaf2
    expect 'subnet not up: a link is training' weft-sim status
    weft-sim power-off leaf2
    weft-sim wire training_time=0.1
    weft-sim power-on leaf2
    weft-sim wait
    (($(count Active/ on node5 iblinkinfo) == 132)) || fail "not every link has come back"

    ends_with 1 'the keys are silent' weft-sim fault leaf0 silent=on colour=red
    expect leaf0 on node5 smpquery -D nodedesc 0,1
    weft-sim fault leaf0 silent=on
    ! shows leaf0 on node5 smpquery -t 50 -D nodedesc 0,1 || fail "a silent switch answered"
    weft-sim fault leaf0 silent=off
    weft-sim fault leaf0 failing_port=3
    ! shows LinkState on node5 smpquery -D portinfo 0,1 3 || fail "the failing port answered"
    weft-sim fault leaf0 failing_port=0
    expect LinkState on node5 smpquery -D portinfo 0,1 3
    ends_with 1 'not a switch' weft-sim adaptive-routing node5
    weft-sim adaptive-routing leaf0
    ends_with 1 'cannot have virtual ports' weft-sim add-vport node5
    weft-sim wire loss=1
    ! shows leaf0 on node5 smpquery -t 50 -D nodedesc 0,1 || fail "a MAD crossed a dead wire"
    weft-sim wire loss=0
    ends_with 1 'probability' weft-sim wire loss=2
    ends_with 2 'usage' weft-sim cut

    ends_with 1 'is no adapter' weft-sim attach leaf0 port
    ends_with 1 'cannot create the socket' weft-sim attach node5 missing/port
    weft-sim attach node5 port
    [[ -S port ]] || fail "attach has made no socket"
    ends_with 1 'has a socket already' weft-sim attach node5 another
}

check_managers() {
    weft-sim start-manager node40 -- weftd -p 5
    ends_with 1 'already running' weft-sim start-manager node40
    eventually shows 'priority 5 state 3' on node5 sminfo
    weft-sim stop-manager node0
    weft-sim wait
    expect 'State +master' on node40 weftctl status
    weft-sim kill-manager node40
    ends_with 1 'no manager has opened a port' weft-sim wait --timeout 0
}

check_virtual_ports() {
    echo 'virtual_ports TRUE' >vports.conf
    cat >migrate <<'END'
#!/bin/sh -e
until weft-sim vports node1 | grep -q '^1 .* Active'; do sleep 0.05; done
weft-sim add-vport node1 guid=0x1234 name=vm
weft-sim remove-vport node1 2
weft-sim add-vport node2 guid=0x1234 index=7
weft-sim rename-vport node2 7 moved
until weft-sim vports node2 | grep '^7 .* Active'; do sleep 0.05; done
END
    chmod +x migrate
    local run=(weft-sim run "fat-tree:leaves=1,spines=0,hosts=3,vports=1" --manager-arg=-Fvports.conf --)
    expect '^7 0x0+1234 Active lid [1-9].*moved' "${run[@]}" timeout 30 ./migrate
    ends_with 1 'has no virtual port 9' "${run[@]}" weft-sim remove-vport node1 9
}

check_installed() {
    DESTDIR=$work/root cmake --install "$build" --prefix /opt/weft >install.log
    local installed=(env PATH=/usr/bin:/bin "$work/root/opt/weft/bin/weft-sim" run pair --)
    expect "^$work/root/.*libweft-sim.so" "${installed[@]}" printenv LD_PRELOAD
    find root -name libweft-sim.so -delete
    ends_with 125 'cannot load the preload' "${installed[@]}" true
}

# Under updn no route leads from one spine's aggregation node to the other's.
check_aggregation_nodes() {
    cat >sharp.yaml <<'END'
switches: [leaf0, leaf1, {name: spine0, ports: 3}, {name: spine1, ports: 3}]
hosts: [node0, node1, Aggregation Node 0, Aggregation Node 1]
links: [[leaf0, node0], [leaf1, node1], [leaf0, spine0], [leaf0, spine1], [leaf1, spine0], [leaf1, spine1],
        [spine0, Aggregation Node 0], [spine1, Aggregation Node 1]]
END
    weft-sim run sharp.yaml --manager none -- ibswitches | awk '/spine/ { print $3 }' >roots
    weft-sim run sharp.yaml --manager opensm --manager-arg=-Rupdn --manager-arg=-aroots --dir sharp -- true
    expect 'updn tables configured' cat sharp/manager1/manager.log
}

check_run
check_signal
check_virtual_ports
check_installed
serve $fabric
ends_with 125 'another simulation' weft-sim serve pair --dir "$WEFT_SIM_DIR"
weft-sim wire training_time=0.1
check_sysfs
check_many_programs
check_faults
check_managers
stop
expect 'SUBNET UP' cat manager.log
ends_with 1 'no simulation is running' weft-sim status
needs opensm
check_aggregation_nodes
