#!/usr/bin/env bash
# OpenSM meets a partitioned subnet: as a stray manager beside Weft, and as the master that Weft succeeds.
source "$(dirname "$(realpath "$0")")/common.sh"
needs opensm

readonly fabric=fat-tree:leaves=4,spines=2,hosts=3
printf '%s\n' 'Default=0x7fff, ipoib : ALL=limited, SELF=full;' \
    'red=0x30, ipoib : 0x0002c911000000a0=full, 0x0002c911000000e0=full;' \
    'blue=0x5, indx0 : 0x0002c911000000b0=full, 0x0002c911000000c0;' >partitions.conf

# pkeys HOST...: each host's own table, and that of the switch port before it.
pkeys() {
    local host
    for host; do
        on "$host" smpquery -D pkeys 0 | head -n 1
        on "$host" smpquery -D pkeys 0,1 $((${host#node} % 3 + 1)) | head -n 1
    done
}
readonly tenants=(node1 node3 node4 node5 node7 node9)
has_old_pkeys() { pkeys "${tenants[@]}" | cmp -s before -; }
doctor_warns() { ! on node0 weftctl doctor >doctor.log && grep -q "$1" doctor.log; }

serve $fabric --manager-on node0 --manager-arg="-P$work/partitions.conf" --manager-arg=-s2
pkeys "${tenants[@]}" >before
grep -q 0x8030 before || fail "the partitions are not in force"
on node0 weftctl doctor >doctor.log || fail "doctor finds fault with a healthy fabric"

# One sweep by a manager that ignores all others.
mkdir stray
on node10 env OSM_CACHE_DIR="$work/stray" OSM_TMP_DIR="$work/stray" opensm -d0 -o -F /dev/null -P /dev/null -f "$work/stray.log" >stray-console.log
grep -qa 'SUBNET UP' stray.log || fail "the stray manager did not run"
eventually has_old_pkeys
eventually doctor_warns 'somebody else has changed'
weft-sim wait

# One that outranks us, and waits for the handover.
weft-sim start-manager node10 -- opensm -p 15
eventually doctor_warns 'allowed_sm_guids'
expect SMINFO_MASTER on node0 sminfo
has_old_pkeys || fail "the stranger has changed P_Keys"
stop

# Weft has no policy, and is handed the subnet.
export WEFT_SIM_DIR=
rm -r simulation
serve $fabric --manager opensm --manager-on node0 --manager-arg="-P$work/partitions.conf"
pkeys "${tenants[@]}" >before
weft-sim start-manager node10 -- weftd -p 10
eventually grep -qs 'SUBNET UP' simulation/manager2/manager.log
has_old_pkeys || fail "Weft has changed P_Keys"
expect 'no partitions are configured' on node10 weftctl status
expect 'MGID\.*ff12:401b:8030::ffff:ffff' on node3 saquery -g

# Weft, OpenSM and Weft again on one port: the second Weft knows that its registrations are stale.
rehearse() { on node10 env OSM_CACHE_DIR="$work/simulation/manager2" weftd --dry-run -F /dev/null; }
weft-sim stop-manager node0
weft-sim stop-manager node10
expect 'ClientReregister: 0 hosts' rehearse
on node10 env OSM_CACHE_DIR="$work/stray" OSM_TMP_DIR="$work/stray" opensm -o -F /dev/null -P "$work/partitions.conf" -f "$work/stray.log" >stray-console.log
expect 'ClientReregister: 12 hosts' rehearse
stop
