#!/usr/bin/env bash
# usage: standbys.sh WEFTD WEFTCTL
# Two weftd share their state on stock ibsim, which carries no RMPP, and pass the subnet on in each way.
weftctl=$(realpath "$2")
source "$(dirname "$(realpath "$0")")/on_ibsim.sh"

ctl() { OSM_CACHE_DIR=$work/$1 "$weftctl" "${@:2}"; }
is_used() { on node5 ibtracert "${lid[node0]}" "${lid[$1]}" 2>&1 | grep -q spine0; }
is_drained() { ! is_used node2 && ! is_used node3 && ! is_used node4 && ! is_used node5; }
leads() { [[ $(port_field node5 SMLid) == "${lid[$1]}" ]] && shows 'subnet up' ctl "$1" status; }

# The same secret, as two editors have saved it.
umask 077
readonly secret=6f1c2b7d9e0a4c3b8d5e7f90a1b2c3d4
echo $secret >node0.secret
printf '\xef\xbb\xbf\r\n  %s \r\n\r\n' $secret >node2.secret
start() { start_manager "$1" "$2" "manager_secret_file $work/$1.secret"; }

start_ibsim
start node0 9
eventually has_logged node0 'SUBNET UP'
read_lids
start node2 1
eventually shows '^node2.* up to date' ctl node0 managers
! is_drained || fail "spine0 carries no routes from the start"
expect '"not_copied_to": *\[\]' ctl node0 drain spine0 --json

expect 'node2.* is the master now' ctl node0 handover
eventually leads node2
expect 'spine0' ctl node2 drains
is_drained || fail "routes have returned to spine0"

expect 'no longer drained' ctl node2 undrain spine0
stop_manager node2
grep -q 'handing the subnet over to node0' node2.log || fail "SIGTERM has not handed over"
eventually leads node0
ctl node0 reroute
eventually eval '! is_drained'

ctl node0 capture site.capture
expect manager_secret_file cat site.capture
! cat site.capture node?.log | grep -q $secret || fail "the secret has leaked"
echo short >node0.secret
kill -HUP "${pid[node0]}"
eventually has_logged node0 'a secret needs at least 32 characters.*keeping the old settings'

# systemd follows SIGTERM with SIGCONT. A reload then would make the leaving manager claim the subnet again.
echo $secret >node0.secret
start node2 1
eventually shows '^node2.* up to date' ctl node0 managers
lines=$(wc -l <node0.log)
kill -TERM "${pid[node0]}"
kill -CONT "${pid[node0]}"
wait "${pid[node0]}"
! tail -n "+$lines" node0.log | grep -A 99 'handing the subnet over' | grep -E 'configuration read|Entering MASTER' ||
    fail "node0 has reloaded while it was leaving"
eventually leads node2
