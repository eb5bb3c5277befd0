#!/usr/bin/env bash
# usage: differential.sh BUILD_FOLDER
# Puts the same questions to OpenSM and to Weft. The answers must agree, but for known_differences.awk.
source "$(dirname "$0")/common.sh"
needs opensm

# With one spine there is only one way to route.
readonly fabric=fat-tree:leaves=2,spines=1,hosts=3

guid_of() { weft-sim run $fabric --manager none --on "$1" -- ibstat -p; }

# answers MANAGER PARTITIONS: both managers use one folder, so that Weft reads OpenSM's LIDs from guid2lid.
answers() {
    serve $fabric --manager "$1" --manager-arg=-Q --manager-arg="-P$work/$2.conf"
    # OpenSM fits its QoS tables to the VLs that it finds, and raises those only later in the sweep.
    if [[ $1 == opensm ]]; then
        weft-sim kill-manager node0
        weft-sim start-manager node0 -- opensm -Q -P"$work/$2.conf"
        weft-sim wait
    fi
    on node5 sa_probe >"$1-$2.raw" || fail "sa_probe failed on $1"
    stop
    awk -v manager="$1" -v policy="$2" -f "$here/known_differences.awk" "$1-$2.raw" | sort >"$1-$2"
}

cat >partitions.conf <<END
Default=0x7fff, ipoib : ALL=limited, ALL_SWITCHES=full, SELF=full, $(guid_of node1)=full;
ours=0x10, ipoib, mtu=5, rate=7 : $(guid_of node5)=full, $(guid_of node4);
theirs=0x20, ipoib : $(guid_of node2)=full, $(guid_of node3)=full;
END

for policy in absent partitions; do
    rm -rf simulation
    answers opensm $policy
    answers weftd $policy
    (($(grep -c 'status=0x0000' "opensm-$policy") > 150)) || fail "too few of OpenSM's answers were compared"
    diff "opensm-$policy" "weftd-$policy" || differs=1
done
[[ ! ${differs:-} ]] || fail "the answers differ; < is OpenSM and > is Weft"
