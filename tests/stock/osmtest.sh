#!/usr/bin/env bash
# usage: osmtest.sh BUILD_FOLDER [MANAGER]
# OpenSM's own test client must accept Weft's SA. With `opensm` as MANAGER this tries the simulator instead.
source "$(dirname "$0")/common.sh"
needs osmtest

serve fat-tree:leaves=6,spines=3,hosts=8 --manager "${2:-weftd}" --manager-arg=-P/dev/null
# The inventory, its validation, services and multicast.
for flow in c v s m; do
    expect 'OSMTEST: TEST ".*" PASS' on node47 osmtest -f "$flow" -l "$work/osmtest.log"
done
(($(grep -c DEFINE_NODE osmtest.dat) == 57)) || fail "the inventory lacks nodes"
stop
