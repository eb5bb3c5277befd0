#!/usr/bin/env bash
# usage: local_ports.sh BUILD_FOLDER
# weftd on a host with two ports: which one it takes, what it brings along, and what it says of the other.
# shellcheck source=../stock/common.sh
source "$(dirname "$0")/../stock/common.sh"

guid_of() { on head ibstat -p | sed -n "$1p"; }
keys_of() { on "$1" sh -c 'cat /sys/class/infiniband/sim0/ports/1/pkeys/[0-7]'; }
holds_key() { shows 0x9005 keys_of "$1"; }
lacks_key() { keys_of "$1" >keys && ! grep -q 0x9005 keys; }
is_unreported() { on head weftctl -g "$(guid_of 1)" status >report && ! grep -q 'no manager' report; }

# restart_with_only PORT: the other cable is out, and the hosts have forgotten their keys.
restart_with_only() {
    weft-sim stop-manager head
    weft-sim cut "head:$((3 - $1))"
    weft-sim reboot left
    weft-sim reboot right
    weft-sim start-manager head
    eventually shows 'waiting for a link' on head weftctl status
    weft-sim restore "head:$1"
    eventually shows "$(guid_of "$1")" on head weftctl status
    weft-sim wait
}

check_two_subnets() {
    echo '{hosts: [head, left, right], links: [[head:1, left], [head:2, right]]}' >apart.yaml
    serve apart.yaml
    local second
    second=$(guid_of 2)
    expect "port 2 .* has a link and no manager.*weftd@$second" on head weftctl status
    ! on head weftctl doctor >findings || fail "doctor is content"
    expect "weftd@$second" cat findings

    weft-sim exec --on head -- weftd -F /dev/null -f stdout -g "$second" >second.log &
    local instance=$!
    eventually shows 'SUBNET UP' cat second.log
    eventually is_unreported
    kill "$instance"
    wait "$instance"
    stop
}

# After a power failure its own switch is slow, and its other port is on a subnet that has a manager.
check_slow_switch() {
    echo '{switches: [leaf], hosts: [head, left, right], links: [[head:1, left], [head:2, leaf], [right, leaf]]}' >slow.yaml
    serve slow.yaml
    weft-sim start-manager right
    eventually shows ACTIVE on head cat /sys/class/infiniband/sim0/ports/2/state
    weft-sim stop-manager head
    weft-sim cut head:1
    weft-sim start-manager head
    sleep 4
    expect 'waiting for a link on sim0 port 1' on head weftctl status
    stop
}

check_one_subnet() {
    echo '{switches: [leaf], hosts: [head, left, right],
           links: [[head:1, leaf], [head:2, leaf], [left, leaf], [right, leaf]]}' >together.yaml
    serve together.yaml
    weft-sim wire training_time=0.1
    is_unreported || fail "a port on the manager's own subnet is reported"
    on head weftctl partition add job --pkey 0x1005 left right
    eventually holds_key right

    weft-sim cut head:2
    restart_with_only 2
    holds_key right || fail "the partition did not follow the manager to port 2"
    on head weftctl partition remove job right
    eventually lacks_key right

    restart_with_only 1
    holds_key left || fail "the partition did not follow the manager back to port 1"
    lacks_key right || fail "a revoked key has returned with the old state of port 1"
    stop
}

# check_failover [FLAG]: with -g, the ports are named in a list.
check_failover() {
    echo '{switches: [leaf, other], hosts: [head, left, right, far],
           links: [[head:1, leaf], [head:2, other], [head:3, leaf], [left, leaf], [right, leaf], [far, other]]}' >rails.yaml
    serve rails.yaml
    local first spare
    first=$(guid_of 1)
    spare=$(guid_of 3)
    weft-sim stop-manager head
    weft-sim start-manager head -- weftd -F /dev/null -f "$work/head.log" -p 5 ${1:+-g "$first,$spare"}
    eventually shows 'subnet up' on head weftctl status
    weft-sim start-manager right -- weftd -F /dev/null -f "$work/right.log"
    eventually shows standby on right weftctl status
    on head weftctl partition add job --pkey 0x1005 left

    weft-sim cut head:1
    eventually shows "guid $(printf %#x "$spare"),.*SMINFO_MASTER" on left sminfo
    eventually shows 'subnet up' on head weftctl status
    expect "GUID $spare" on head weftctl -g "$spare" status
    expect "GUID $spare" on head weftctl -g "$first" status
    eventually shows "$spare.*master" on right weftctl status
    ! grep -q 'Entering MASTER' right.log || fail "the standby has taken over"
    holds_key left || fail "the partition was lost in the move"
    expect INIT on head cat /sys/class/infiniband/sim0/ports/2/state
    ! on head weftd -F /dev/null -f stdout -g "$spare" >second.log 2>&1 || fail "a second daemon got the spare port"
    expect 'another weftd is running' cat second.log

    weft-sim stop-manager head
    weft-sim stop-manager right
    weft-sim start-manager head -- weftd -F /dev/null -f "$work/head.log" ${1:+-g "$first,$spare"}
    eventually shows 'subnet up' on head weftctl status
    expect "GUID $spare" on head weftctl status
    holds_key left || fail "the partition was lost in the restart on the spare port"
    stop
    rm -r simulation head.log right.log
}

check_failover
check_failover -g
check_two_subnets
rm -r simulation
check_slow_switch
rm -r simulation
check_one_subnet
