#!/usr/bin/env bash
# Run in the guest: the manager brings a fat-tree up through the kernel, and IPoIB runs over it.
# shellcheck source=in_guest.sh
source "$(dirname "$0")/in_guest.sh"

# count PATTERN: in the output of the last check.
count() { grep -cE -- "$1" last-output.log || true; }

# cannot_ping HOST ADDRESS [FLAG...]
cannot_ping() {
    local status=0
    pings "$@" -c 3 -i 0.2 || status=$?
    ((status == 1)) || fail "host $1 reaches $2, or ping has failed with $status"
}

# echoes HOST: how many pings it has received.
echoes() { at "$1" nstat --ignore --noupdate --zeros IcmpInEchos | awk '/Icmp/ { print $2 }'; }

# pin_neighbour HOST INTERFACE ADDRESS OTHER_HOST OTHER_INTERFACE: so that unicast is tried without any ARP.
pin_neighbour() {
    at "$1" ip neighbour replace "$3" dev "$2" nud permanent \
        lladdr "$(at "$4" ip link show "$5" | awk '/link\/infiniband/ { print $2 }')"
}

# add_child HOST PKEY SUBNET
add_child() {
    at "$1" ip link add link "ib$1" name "p$3" type ipoib pkey "$2"
    configure "$1" "p$3" "$3"
}

# partitions RED_MEMBERS
partitions() {
    cat >partitions.conf <<END
Default=0x7fff, ipoib : ALL=full;
Red=0x11, ipoib, mtu=5 : $1;
Blue=0x12, ipoib : $(guid 1)=full, $(guid 2)=limited, $(guid 3)=limited;
END
}

# Host 4 is a virtual port of host 2. Its kernel refuses to send anything without a GRH.
check_virtual_port() {
    step "a virtual port"
    start_ipoib 4
    eventually lacks_carrier 4 ib4
    partitions "$(guid 1)=full, $(guid 4)=full"
    # On an emulated processor the manager itself can be late, and would then let the hosts rest for many seconds.
    printf '%s\n' "virtual_ports TRUE" "transaction_timeout 4000" >>opensm.conf
    kill -HUP "${manager_process[0]}"
    for address in 10.0.0.11 fd00::11; do eventually pings 4 $address; done
    eventually pings 3 10.0.0.14
    (($(lid 4) != 0 && $(lid 4) != $(lid 2))) || fail "the virtual port has no LID of its own"
    expect "resolved slid=$(lid 4) dlid=$(lid 1) " at 4 rdma_resolve 10.0.0.11 4000
    expect "resolved slid=$(lid 1) dlid=$(lid 4) " at 1 rdma_resolve 10.0.0.14 4000

    step "it has its own partitions, and not its host's"
    add_child 4 0x8012 2
    add_child 4 0x8011 1
    eventually pings 4 10.0.1.11
    eventually lacks_carrier 4 p2

    step "it runs on through a crash of the manager"
    local before
    before=$(lid 4)
    stop_manager 0 KILL
    start_manager 0 -P "$work/partitions.conf"
    # A new address takes a new multicast group.
    at 4 ip address add fd00::77/64 dev ib4 nodad
    eventually pings 3 fd00::77
    eventually shows "resolved slid=$before dlid=$(lid 3) " at 4 rdma_resolve 10.0.0.13 4000
    lacks_carrier 4 p2 || fail "a virtual port has joined a group of its host's partition"
    lacks_carrier 2 p1 || fail "a host has joined a group of its virtual port's partition"
}

step "bring-up"
partitions "$(guid 1)=full, $(guid 2)=full"
# Interfaces that are up before the subnet is, as on a host that has just booted.
start_ipoib 1 2 3
start_manager 0 -P "$work/partitions.conf"
sim wait

step "the stock tools agree"
expect 'State: Active' ibstat
[[ $(count 'State: Active') == 4 && $(count "SM lid: $(lid 0)\$") == 5 ]] || fail "ibstat shows another subnet"
(($(port 0 cap_mask) & 2 && !($(port 1 cap_mask) & 2))) || fail "IsSM is not on the manager's port alone"
expect Active iblinkinfo -C weft3 --line
[[ $(count 'Active/ +LinkUp') == 32 ]] || fail "iblinkinfo does not show both ends of 16 links"
for host in 0 1 2 3; do
    grep -qE "^$(guid $host) +\"[^\"]*\" +$(lid $host) " last-output.log || fail "iblinkinfo has another LID for host $host"
done
expect NodeRecord saquery -C weft3 NR
[[ $(count 'NodeRecord dump') == 14 ]] || fail "saquery does not show 14 nodes"
records=$(awk -F '[.]+' '$1 ~ /\tlid$/ { lid = $2 } $1 ~ /port_guid/ { print $2, lid }' last-output.log)
for host in 0 1 2 3; do
    grep -qx "$(guid $host) $(lid $host)" <<<"$records" || fail "saquery has another LID for host $host"
done
expect "sm lid $(lid 0) .*SMINFO_MASTER" sminfo -C weft3

step "the default partition"
for address in 10.0.0.12 fd00::12 10.0.0.13 fd00::13; do eventually pings 1 $address; done
expect 'mtu 2044' at 1 ip link show ib1
eventually pings 3 10.0.0.12 -M 'do' -s 2016
eventually pings 3 fd00::12 -s 9000
eventually shows '\+[0-9]+ duplicates' at 1 ping -n -L -c 2 -i 0.2 ff02::1%ib1

step "child interfaces"
for host in 1 2 3; do
    add_child $host 0x8011 1
    add_child $host 0x8012 2
done
for address in 10.0.1.12 fd01::12; do eventually pings 1 $address; done
expect 'mtu 4092' at 1 ip link show p1
eventually pings 1 10.0.1.12 -M 'do' -s 4064
for address in 10.0.2.12 10.0.2.13 fd02::13; do eventually pings 1 $address; done

step "not across partitions"
lacks_carrier 3 p1 || fail "a host outside the partition has joined its group"
cannot_ping 3 10.0.1.11
# Two limited members, each of which has just answered the full one.
cannot_ping 2 10.0.2.13
# Host 3 has an address of Red's subnet, but in Blue.
at 3 ip address add 10.0.1.99/32 dev p2
cannot_ping 1 10.0.1.99
# Host 1 gets a path to host 2 in Red, and sends to the queue pair that host 2 has in Blue.
at 2 ip address add 10.0.1.98/32 dev p2
pin_neighbour 1 p1 10.0.1.98 2 p2
before=$(echoes 2)
cannot_ping 1 10.0.1.98
(($(echoes 2) == before)) || fail "a datagram of one partition has reached an interface of another"
pin_neighbour 1 p1 10.0.1.98 2 p1
eventually pings 1 10.0.1.98
(($(echoes 2) > before)) || fail "pings are not counted"

step "a reload moves a partition from one host to another"
partitions "$(guid 1)=full, $(guid 3)=full"
kill -HUP "${manager_process[0]}"
eventually pings 1 10.0.1.13
eventually lacks_carrier 2 p1
cannot_ping 1 10.0.1.12

step "a host's cable is pulled and put back"
sim cut node4
eventually lacks_carrier 2 ib2
sim restore node4
at 1 ip neighbour flush all
for address in 10.0.0.12 fd00::12 10.0.2.12; do eventually pings 1 $address; done
[[ $manager != weftd ]] || check_virtual_port
stop_manager 0 TERM
step "done"
