# shellcheck shell=bash
# A Slurm controller of the test's own, without compute nodes.
export SLURM_CONF=$PWD/slurm.conf

# The controller gets a free port. The nodes' port is held without listening, so that whatever is sent there is refused.
python3 -c '
import signal, socket
controller, nodes = socket.socket(), socket.socket()
controller.bind(("127.0.0.1", 0))
nodes.bind(("127.0.0.1", 0))
ports = controller.getsockname()[1], nodes.getsockname()[1]
controller.close()
print(*ports, flush=True)
signal.pause()' >ports &
eventually test -s ports
read -r controller_port node_port <ports

# configure_slurm LINE...
configure_slurm() {
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny
SlurmUser=$(id -un)
AuthType=auth/none
CredType=cred/none
MailProg=/bin/true
StateSaveLocation=$PWD/state
SlurmctldPidFile=$PWD/slurmctld.pid
PartitionName=all Nodes=ALL Default=YES
END
    printf '%s\n' "$@" >>slurm.conf
}
