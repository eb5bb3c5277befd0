#!/usr/bin/env bash
# The guest's side of kernel.sh: makes a soft-RoCE device and runs the suite on it.
set -euo pipefail

ip link add roce type dummy
ip link set roce up
# With an IPv4 GID, responses never match their requests.
ip -6 address add fd00::1/64 dev roce
rdma link add rxe0 type rxe netdev roce
until gid=$(grep -ls '^fd00' /sys/class/infiniband/rxe0/ports/1/gids/*); [[ $gid ]]; do sleep 0.1; done
echo "Linux $(uname -r)"
WEFT_TEST_DEVICE=rxe0 WEFT_TEST_GID_INDEX=${gid##*/} conformance_test --use-colour no
