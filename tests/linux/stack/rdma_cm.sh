#!/usr/bin/env bash
# Run in the guest: rdma_cm resolves routes on a 5x5 torus. Host 1 asks, and is at (4,4). Host 0 is at (0,0), host 2 at
# (4,0), host 3 at (0,4) and host 4 at (3,3).
# shellcheck source=in_guest.sh
source "$(dirname "$0")/in_guest.sh"

readonly plain_port=4000 bulk_port=5001

switch_guid() { smpquery -C weft0 -D NodeInfo "$1" | awk -F '[.]+' '/^Guid:/ { print $2 }'; }

# resolves ADDRESS PORT HOST PATTERN
resolves() { shows "resolved slid=$(lid 1) dlid=$(lid "$3") $4" at 1 rdma_resolve "$1" "$2"; }

# gets HOST PORT PATTERN: over IPv4 and IPv6, at the first try.
gets() {
    local address
    for address in "10.0.0.1$1" "fd00::1$1"; do
        resolves "$address" "$2" "$1" "$3" || fail "the path to $address port $2 does not have '$3'"
    done
}

# Their packets take the SLs of their paths, and so the VLs of the programmed maps.
await_hosts() {
    local host
    sim wait
    for host in 0 2 3 4; do
        eventually pings 1 10.0.0.1$host
        eventually pings 1 fd00::1$host
    done
}

seed=$(switch_guid 0,1)
echo "$seed" >roots
cat >torus.conf <<END
torus 5 5 1
xp_link $seed $(switch_guid 0,1,2)
yp_link $seed $(switch_guid 0,1,4)
END
# The service ID of a TCP port under rdma_cm is 0x0106, and then the port.
cat >qos.conf <<END
qos-levels
    qos-level
        name: DEFAULT
        sl: 0
    end-qos-level
    qos-level
        name: Bulk
        sl: 8
        mtu-limit: 3
    end-qos-level
end-qos-levels
qos-match-rules
    qos-match-rule
        service-id: $(printf '0x106%04x' $bulk_port)
        qos-level-name: Bulk
    end-qos-match-rule
end-qos-match-rules
END

step "torus-2QoS"
start_manager 0 -R torus-2QoS,no_fallback --torus_config "$work/torus.conf" -Q -Y "$work/qos.conf"
start_ipoib 0 1 2 3 4
await_hosts

step "each dateline is one bit of the SL"
gets 4 $plain_port 'sl=0 pkey=0xffff mtu=4096'
gets 3 $plain_port 'sl=1 '
gets 2 $plain_port 'sl=2 '
gets 0 $plain_port 'sl=3 '

step "the second QoS level is bit 3"
gets 4 $bulk_port 'sl=8 pkey=0xffff mtu=1024'
gets 0 $bulk_port 'sl=11 pkey=0xffff mtu=1024'

step "without path SLs, a path has its level's SL"
stop_manager 0 TERM
sed -i 's/sl: 8/sl: 5/; s/sl: 0/sl: 2/' qos.conf
start_manager 0 -R updn,no_fallback -a "$work/roots" -Q -Y "$work/qos.conf"
eventually resolves 10.0.0.14 $bulk_port 4 'sl=5 '
await_hosts
gets 0 $bulk_port 'sl=5 pkey=0xffff mtu=1024'
gets 0 $plain_port 'sl=2 pkey=0xffff mtu=4096'
stop_manager 0 TERM
step "done"
