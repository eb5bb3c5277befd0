#!/usr/bin/env bash
# The configuration of docs/hardening.md meets a stray OpenSM, and then the site goes back to OpenSM in both ways.
source "$(dirname "$(realpath "$0")")/common.sh"
needs opensm

readonly fabric=fat-tree:leaves=4,spines=2,hosts=3
readonly home=$work/simulation/manager1
readonly sa_key=0xb7035ec2e7f2c691
readonly common_key=0x00000000cafe0001

serve $fabric --manager none
guid_of() { on "$1" smpquery -D nodeinfo 0 | sed -n 's/^PortGuid:\.*//p'; }
# shellcheck disable=SC2016 # The backquotes are Markdown's.
sed -n '/^```yaml$/,/^```$/p' "$here/../../docs/hardening.md" | sed -e '/^```/d' \
    -e 's/RANDOM_SEED/0x8c1f5ec2e7a94d03/; s/RANDOM_SM_KEY/0xd2405ec2e7b1186f/' -e "s/RANDOM_SA_KEY/$sa_key/" \
    -e "s/MANAGER_GUIDS/$(guid_of node0), $(guid_of node7)/; s/TENANT_GUIDS/$(guid_of node3), $(guid_of node10)/" \
    -e "s|/etc/weft/|$work/|" >weft.yaml
(umask 077 && head -c 32 /dev/urandom | base64 >secret)

finds_fault() { grep -E 'hostile|warning' "$1"; }
weftctl check-config -F weft.yaml >check.log
! finds_fault check.log || fail "check-config finds fault with the hardened configuration"
grep -vE '^(m_key|sa_key)' weft.yaml >weak.yaml
expect 'note: a hostile host could rewrite.*set m_key' weftctl check-config -F weak.yaml
expect '"advice": "set sa_key' weftctl --json check-config -F weak.yaml

start_weft() {
    weft-sim start-manager node0 -- weftd -F "$work/weft.yaml" -p 5
    weft-sim wait
}
start_weft
weft-sim start-manager node7 -- weftd -F "$work/weft.yaml"
eventually shows 'node7.*standby' on node0 weftctl managers
on node0 weftctl doctor >doctor.log || fail "doctor finds fault with a healthy fabric"
! finds_fault doctor.log || fail "doctor finds the hardened fabric exposed"

# What the devices hold, as anybody may read it.
lids() { on node5 ibnetdiscover -p | sort; }
end_lids() { lids | awk '{ print $2 }' | sort -nu; }
devices() {
    local lid port
    lids
    on node5 dump_fts
    for lid in $(end_lids); do
        on node5 smpquery pkeys "$lid"
        on node5 smpquery portinfo "$lid" | grep -E '^(Mkey|SMLid|ProtectBits):'
    done
    for port in 1 2 3; do on node10 smpquery -D pkeys 0,1 $port; done
}
devices >before
grep -q 0x8101 before || fail "the partitions are not in force"
[[ $(grep -c 'ProtectBits:\.*1' before) == 18 ]] || fail "some ports are not protected"
[[ $(awk 'NF { print $2 }' "$home/guid2mkey" | sort -u | wc -l) == 18 ]] || fail "some ports share a key"

# stray FLAG...: OpenSM on a tenant's host, which ignores all other managers, until it has tried to write.
stray() {
    rm -f stray.log
    on node10 env OSM_CACHE_DIR="$work/stray" OSM_TMP_DIR="$work/stray" \
        timeout -s KILL 3 opensm -d0 -d2 -t 20 --retries 1 -P /dev/null -f "$work/stray.log" "$@" >stray-console.log 2>&1 || true
    grep -qa 'Entering MASTER state' stray.log || fail "the stray manager did not run"
}
mkdir stray
stray -F /dev/null
eventually grep -q 'wrong M_Key' "$home/manager.log"
devices | diff before - || fail "the stray manager has changed a device"

# It has read the key of its own port, and tries that everywhere. Only its own port obeys.
own_lid=$(on node10 smpquery -D portinfo 0 | sed -n 's/^Lid:\.*//p')
echo "m_key $(awk -v guid="$(guid_of node10)" '$1 == guid { print $2 }' "$home/guid2mkey")" >stray.conf
echo 'm_key_protection_level 1' >>stray.conf
stray -F "$work/stray.conf"
! on node5 smpquery -D portinfo 0,1 0 | grep "^SMLid:\.*$own_lid\$" || fail "one port's key has opened another"
has_old_devices() { devices | cmp -s before -; }
on node0 weftctl sweep >sweep.log
eventually has_old_devices

# One that outranks us, and waits for the handover.
weft-sim start-manager node10 -- opensm -p 15 -t 20 --retries 1
doctor_warns() { ! on node0 weftctl doctor >doctor.log && grep -q "$1" doctor.log; }
eventually doctor_warns 'allowed_sm_guids lacks'
expect 'priority 5 state 3 SMINFO_MASTER' on node5 sminfo
has_old_devices || fail "the stranger has changed a device"
weft-sim stop-manager node10

! shows NodeRecord on node3 saquery -t 100 NR || fail "the SA lists ports without the key"
expect NodeRecord on node3 saquery --smkey $sa_key NR
! grep -ri 5ec2e7 simulation/manager[12]/manager.log doctor.log check.log || fail "a key has been shown"

# back_to_opensm CACHE: OpenSM must be able to write to every port, and leave the LIDs alone.
back_to_opensm() {
    lids >lids-before
    printf '%s\n' "m_key $common_key" 'subnet_timeout 17' >opensm.conf
    rm -f back.log
    on node0 env OSM_CACHE_DIR="$1" opensm -o -F "$work/opensm.conf" -P /dev/null -f "$work/back.log" >back-console.log
    grep -qa 'SUBNET UP' back.log || fail "OpenSM has not brought the subnet up"
    lids | diff lids-before - || fail "OpenSM has changed LIDs"
    for lid in $(end_lids); do
        expect "Mkey:\.*$common_key" on node5 smpquery -K portinfo "$lid"
        grep -q 'SubnetTimeout:\.*17' last-output.log || fail "OpenSM could not write to LID $lid"
    done
}

# With the keys left on the ports.
weft-sim stop-manager node7
weft-sim stop-manager node0
back_to_opensm "$home"

# With the keys taken off first, and none of Weft's files.
start_weft
protected_ports() { [[ $(devices | grep -c 'ProtectBits:\.*1') == "$1" ]]; }
eventually protected_ports 18
sed -i '/^m_key/d' weft.yaml
weft-sim stop-manager node0
start_weft
eventually protected_ports 0
weft-sim stop-manager node0
mkdir empty
back_to_opensm "$work/empty"
stop
