# shellcheck shell=bash
# What the guest's scripts share. Each takes the manager, weftd or opensm. Hosts go by the number of their adapter.
here=$(dirname "$(realpath "$0")")
# shellcheck source=../../interop/common.sh
source "$here/../../interop/common.sh"

readonly manager=$1
declare -a manager_process
touch test.log
"$here/connect.sh"

step() { echo "[$SECONDS s] $*"; }

# sim COMMAND...: runs weft-sim outside the guest.
sim() {
    local status output
    { echo "$*" >&3 && read -r status output <&3; } 3<>/dev/weft-sim
    ((status == 0)) || fail "weft-sim $*: $output"
}

# port HOST FILE
port() { echo "$(<"/sys/class/infiniband/weft$1/ports/1/$2")"; }
lid() { echo $(($(port "$1" lid))); }
guid() {
    local gid
    gid=$(port "$1" gids/0)
    gid=${gid:20}
    echo "0x${gid//:/}"
}

# start_manager HOST [FLAG...]: it reads opensm.conf.
start_manager() {
    mkdir -p "state$1"
    touch opensm.conf
    OSM_CACHE_DIR=$work/state$1 "$manager" -F opensm.conf -g "$(guid "$1")" -f "$work/manager$1.log" "${@:2}" \
        >>"console$1.log" 2>&1 &
    manager_process[$1]=$!
}

# stop_manager HOST SIGNAL
stop_manager() {
    kill "-$2" "${manager_process[$1]}"
    wait "${manager_process[$1]}" 2>/dev/null || [[ $2 == KILL ]] || fail "the manager did not end well"
}

# ctl HOST ARGUMENT...
ctl() { OSM_CACHE_DIR=$work/state$1 weftctl "${@:2}"; }

# at HOST COMMAND...: in the host's network namespace.
at() { nsenter --net="/run/netns/host$1" "${@:2}"; }

# start_ipoib HOST...: each gets a network namespace, with the addresses 10.0.0.1HOST and fd00::1HOST.
start_ipoib() {
    local host
    for host; do
        ip -batch - <<<"netns add host$host"$'\n'"link set ib$host netns host$host"
        configure "$host" "ib$host" 0
    done
}

# configure HOST INTERFACE SUBNET
configure() {
    at "$1" ip -batch - <<END
address add 10.0.$3.1$1/24 dev $2
address add fd0$3::1$1/64 dev $2 nodad
link set $2 up
END
}

# lacks_carrier HOST INTERFACE: it is up, and has not joined its broadcast group.
lacks_carrier() { shows NO-CARRIER at "$1" ip link show "$2"; }

# pings HOST ADDRESS [FLAG...]
pings() { at "$1" ping -n -q -c 1 -W 1 "${@:3}" "$2" >last-ping.log 2>&1; }
