#!/usr/bin/env bash
# usage: route_command.sh WEFTCTL
weftctl=$(realpath "$1")
source "$(dirname "$(realpath "$0")")/../../interop/common.sh"

tree() { "$weftctl" route --topology fat-tree:leaves=6,spines=3 "$@"; }
ring() { "$weftctl" route --topology torus:size=5 "$@"; }

# exits STATUS PATTERN COMMAND...
exits() {
    local status=0
    "${@:3}" >failed.log 2>&1 || status=$?
    ((status == $1)) || fail "expected status $1, not $status, from: ${*:3}"
    expect "$2" cat failed.log
}

expect 'Verdict +proved' tree
expect '"worst_link_load": 15,' tree --engine ftree --json
expect '"load_lower_bound": 15,' tree --json
expect '"seconds": [0-9]' tree --json
expect '"vls": 2' "$weftctl" route --topology dragonfly --engine dragonfly --json
expect '^updn +proved +15 ' tree --compare
expect '^dragonfly: not a dragonfly' tree --compare
expect '"engine": "sssp"' tree --compare --json

# The manager is on leaf0.
expect '^8 switches, 14 links between them, 15 hosts; 3 more are cut off' tree --fail leaf0 --fail leaf1:4
exits 1 'leaf9' tree --fail leaf9
exits 1 'has no cable' tree --fail leaf1:0

exits 1 'minhop: .*credit loop' ring --engine minhop
exits 1 '"verdict": "failed"' ring --engine ftree --json
exits 1 'unknown routing engine' ring --engine nonesuch
exits 2 'usage' "$weftctl" route
exits 2 'usage' ring --compare --engine updn

echo 'routing_engine ftree' >opensm.conf
expect 'Passed over +ftree: not a tree' ring -F opensm.conf
expect 'Engine +auto' ring -F opensm.conf
expect '"spread_bisection_model": null' tree --json
echo 'adaptive_routing: true' >weft.yaml
expect 'Adaptive bisection +1.000 \(a model' tree -F weft.yaml
expect '"spread_bisection_model": (1\.0|0\.999)' "$weftctl" route --topology fat-tree3:radix=8 -F weft.yaml --json
expect '^updn +proved .* 1.000$' tree -F weft.yaml --compare
echo 'allow_credit_loops: true' >weft.yaml
exits 1 '"verdict": "credit loop"' ring -F weft.yaml --engine minhop --json
echo 'lmc: 7' >weft.yaml
exits 1 'LMC 7' "$weftctl" route --topology fat-tree -F weft.yaml
