#!/usr/bin/env bash
# OpenSM, given what weftctl export partitions wrote, sets a fresh fabric up as Weft had.
source "$(dirname "$(realpath "$0")")/common.sh"
needs opensm

readonly fabric=fat-tree:leaves=2,spines=1,hosts=3
ctl() { on node0 weftctl "$@"; }

# Each host's key at index 0 and all its keys, and the values of each group.
describe() {
    local host
    for host in node{0..5}; do
        on "$host" smpquery -D pkeys 0 | grep -oE '0x[0-9a-f]{4}' | grep -v 0x0000 >keys
        echo "$host: $(head -n 1 keys); $(sort keys | xargs)"
    done
    on node0 saquery -g | grep -E 'MGID|Mtu|pkey|Rate|SL' | paste - - - - - | sort
}

printf '%s\n' 'Default=0x7fff, ipoib : ALL=limited;' 'old=0x20, ipoib, sl=1 :' 'mgid=ff12:601b::1, sl=3' 'ALL_CAS;' \
    'old=0x20, sl=4 : SELF=full;' >first.conf
serve $fabric --manager-on node0 --manager-arg=-Q --manager-arg="-P$work/first.conf"
expect 'is new' ctl partition add 'red: 1' 'node[1-3]' --ipoib --mtu 1024 --rate 7 --sl 2
expect 'node3 mlx5_0: removed' ctl partition add 'red: 1' 'node[1-2]' --exact --index0
expect changed ctl partition add 'red: 1' node0,node4 --limited
expect changed ctl partition add old node5
expect changed ctl partition add empty
expect changed ctl partition add "9$(printf 'x%.0s' {1..63})" node5,0x123456789
expect 'nothing to remove' ctl partition remove blue
ctl export partitions >exported.conf
describe >before
grep -q 'Mtu\.*0x83.*Rate\.*0x87.*SL\.*0x2' before || fail "the tenant's group lacks its values"
stop

export WEFT_SIM_DIR=
rm -r simulation
serve $fabric --manager opensm --manager-on node0 --manager-arg=-Q --manager-arg="-P$work/exported.conf"
describe | diff before - || fail "OpenSM reads the export differently"
stop
