#!/usr/bin/env bash
# usage: run.sh BUILD ipoib|rdma_cm|failover [weftd|opensm]
# Boots a guest whose adapters are hosts of a simulated fabric, and runs the script of that name in it.
stack=$(dirname "$(realpath "$0")")
guest_build=$(realpath "$1")
readonly scenario=$2 manager=${3:-weftd}
# shellcheck source=../guest.sh
source "$stack/../guest.sh"
# shellcheck source=adapters.sh
source "$stack/adapters.sh"

for tool in ip nsenter ping ibstat saquery; do command -v $tool >/dev/null || cannot_set_up "$tool is missing"; done
[[ $manager == weftd ]] || command -v "$manager" >/dev/null || cannot_set_up "$manager is missing"

case $scenario in
    ipoib) attach_adapters fat-tree:leaves=4,spines=2,hosts=2,vports=1 node0 node2 node4 node7 node4/1 ;;
    rdma_cm) attach_adapters torus:size=5x5,hosts=1 node0 node24 node20 node4 node18 ;;
    failover)
        attach_adapters fat-tree:leaves=4,spines=2,hosts=2 node0 node2 node4 node7
        guest_traces=true
        ;;
    *) fail "there is no scenario '$scenario'" ;;
esac
guest_modules+=(ib_ipoib rdma_ucm)
guest_limit=800
guest_run "$stack/$scenario.sh" "$manager"
