#!/usr/bin/env bash
# A real slurmctld loads what `weftctl export slurm` prints.
source "$(dirname "$(realpath "$0")")/common.sh"
needs slurmctld

# loads FABRIC HOSTS
loads() {
    local controller
    rm -rf state && mkdir state
    : >slurmctld.log
    weftctl export slurm --topology "$1" >topology.conf
    [[ $(sed -n 's/.* Nodes=//p' topology.conf | tr , '\n' | sort -V) == "$(seq -f 'node%g' 0 $(($2 - 1)))" ]] || fail "$1: not each host is named once"
    grep -q '^# Slurm ignores topology.conf' topology.conf || fail "$1: the file does not mention topology.yaml"
    # The nodes are FUTURE ones, so that the controller tries to reach none.
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$((20000 + $$ % 10000))
CommunicationParameters=NoCtldInAddrAny
SlurmUser=$(id -un)
AuthType=auth/none
CredType=cred/none
MailProg=/bin/true
StateSaveLocation=$work/state
SlurmctldPidFile=$work/slurmctld.pid
TopologyPlugin=topology/tree
NodeName=node[0-$(($2 - 1))] NodeAddr=$(yes 127.0.0.1 | head -n "$2" | paste -sd , || true) State=FUTURE
PartitionName=all Nodes=ALL
END
    SLURM_CONF=$work/slurm.conf slurmctld -D -vv >slurmctld.log 2>&1 &
    controller=$!
    eventually grep -qE 'Running as primary|fatal' slurmctld.log
    grep -qE "Switch level:[1-9].* nodes:node\[0-$(($2 - 1))\]" slurmctld.log || fail "$1: no switch spans all hosts"
    ! grep -iE 'fatal|(error|warning).*(switch|topolog)' slurmctld.log || fail "$1: slurmctld objects"
    { kill -KILL "$controller" && wait "$controller"; } 2>/dev/null || true
}

loads fat-tree:leaves=4,spines=2,hosts=3 12
loads torus:size=3x4,hosts=2 24

cat >unnamed.yaml <<END
switches: [left, right]
hosts: [node0 mlx5_0, node1 mlx5_0, localhost mlx5_0, ubuntu mlx5_0, ubuntu.lan mlx5_0]
links: [[left, right], [left, node0 mlx5_0], [right, node1 mlx5_0],
        [left, localhost mlx5_0], [left, ubuntu mlx5_0], [right, ubuntu.lan mlx5_0]]
END
loads unnamed.yaml 2
