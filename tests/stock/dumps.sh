#!/usr/bin/env bash
# ibdmchk judges the dump files, and the file engine and OpenSM's route from them.
source "$(dirname "$(realpath "$0")")/common.sh"
needs ibdmchk

# dump FOLDER FABRIC FLAG...
dump() {
    mkdir "$1"
    OSM_CACHE_DIR=$work/$1 weftd -F /dev/null --simulate "$2" -o -D 0x43 --dump_files_dir "$1" "${@:3}" >"$1.log" ||
        fail "weftd could not bring up $2"
}

# verdict FOLDER [FLAG...]. Its exit status means nothing.
verdict() { (cd "$1" && ibdmchk -s opensm-subnet.lst -f opensm.fdbs -m opensm.mcfdbs "${@:2}") || true; }

readonly tree=fat-tree:leaves=4,spines=2,hosts=3,rate=4xQDR torus=torus:size=5x5,hosts=1,rate=4xQDR
dump tree "$tree" -R ftree
expect 'no credit loops found' verdict tree
grep -q 'Scanned:132 CA to CA paths' last-output.log || fail "ibdmchk did not follow all paths"
[[ $(grep -c node tree/opensm-ftree-ca-order.dump) == 12 ]] || fail "the host order is incomplete"

dump torus "$torus" -R torus-2QoS -Q
expect 'no credit loops found' verdict torus -c opensm-path-sl.dump -d opensm-sl2vl.dump
expect 'credit loops in routing' verdict torus
expect '^switch 4,4,0 GUID' cat torus/opensm-torus.dump

dump copy "$tree" -R file,no_fallback -U tree/opensm-lfts.dump
cmp tree/opensm-lfts.dump copy/opensm-lfts.dump || fail "the file engine did not give the dumped tables"
dump matrix "$tree" -R file,no_fallback -M tree/opensm-lid-matrix.dump
expect 'no credit loops found' verdict matrix
