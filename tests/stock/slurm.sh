#!/usr/bin/env bash
# A real slurmctld loads what `weftctl export slurm` prints.
source "$(dirname "$(realpath "$0")")/common.sh"
needs slurmctld

# shellcheck source=slurm_common.sh
source "$here/slurm_common.sh"

hosts_in() { scontrol show hostnames "$1" | sort; }

# loads FABRIC HOST...
loads() {
    local controller all
    all=$(printf '%s\n' "${@:2}" | sort)
    rm -rf state && mkdir state
    : >slurmctld.log
    # The nodes are FUTURE ones, so that the controller tries to reach none.
    configure_slurm TopologyPlugin=topology/tree
    printf 'NodeName=%s NodeAddr=127.0.0.1 State=FUTURE\n' "${@:2}" >>slurm.conf
    weftctl export slurm --topology "$1" >topology.conf
    weftctl export slurm --block --topology "$1" >blocks.conf
    for file in topology.conf blocks.conf; do
        [[ $(hosts_in "$(sed -n 's/.* Nodes=//p' $file | paste -sd ,)") == "$all" ]] || fail "$1: not each host is once in $file"
    done
    grep -q '^# Slurm ignores topology.conf' topology.conf || fail "$1: the file does not mention topology.yaml"
    slurmctld -D -vv >slurmctld.log 2>&1 &
    controller=$!
    eventually grep -qE 'Running as primary|fatal' slurmctld.log
    [[ $(hosts_in "$(sed -n 's/.*name:fabric nodes:\([^ ]*\).*/\1/p' slurmctld.log | tail -n 1)") == "$all" ]] || fail "$1: no switch spans all hosts"
    ! grep -iE 'fatal|(error|warning).*(switch|topolog)' slurmctld.log || fail "$1: slurmctld objects"
    { kill -KILL "$controller" && wait "$controller"; } 2>/dev/null || true
}

loads fat-tree:leaves=4,spines=2,hosts=3 node{0..11}
loads torus:size=3x4,hosts=2 node{0..23}

cat >unnamed.yaml <<END
switches: [left, right]
hosts: [node0 mlx5_0, node1 mlx5_0, localhost mlx5_0, ubuntu mlx5_0, ubuntu.lan mlx5_0]
links: [[left, right], [left, node0 mlx5_0], [right, node1 mlx5_0],
        [left, localhost mlx5_0], [left, ubuntu mlx5_0], [right, ubuntu.lan mlx5_0]]
END
loads unnamed.yaml node0 node1

cat >padded.yaml <<END
switches: [rack08, rack09]
hosts: [n008, n009, n010, n9, n10, r1-ib, r2-ib, a1b1, a1b2]
links: [[rack08, rack09], [rack08, n008], [rack08, n009], [rack08, n010], [rack08, n9], [rack08, n10],
        [rack09, r1-ib], [rack09, r2-ib], [rack09, a1b1], [rack09, a1b2]]
END
loads padded.yaml n008 n009 n010 n9 n10 r1-ib r2-ib a1b1 a1b2
