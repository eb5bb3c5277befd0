#!/usr/bin/env bash
# OpenSM brings a fabric up, Weft takes it over on the same files, and OpenSM takes it back.
source "$(dirname "$(realpath "$0")")/common.sh"
needs opensm

readonly home=$work/simulation/manager1
printf '%s\n' 'Default=0x7fff, ipoib : ALL=full;' 'red=0x30 : ALL_CAS=full;' 'blue=0x5, ipoib : ALL_CAS;' >partitions.conf
cat >sa.dump <<'END'
MC Group 0xc009  (well known): mgid=0xff12401bffff0000:0x0000000000000007 port_gid=0x0000000000000000:0x0000000000000000 qkey=0x00000b1b mlid=0xc009 mtu=0x84 tclass=0x00 pkey=0xffff rate=0x83 pkt_life=0x92 sl_flow_hop=0x00000000 scope_state=0x21 proxy_join=0x0

mcm_port: port_gid=0xfe80000000000000:0x0002c911000000a0 scope_state=0x21 proxy_join=0x0

Service Record: id=0x0000000000000077 gid=0xfe80000000000000:0x0002c911000000a0 pkey=0xffff lease=0xffffffff key=0x0000000000000000:0x0000000000000000 name='file server' data8=0x0100000000000000:0x0000000000000000 data16=0x0000000000000000:0x0000000000000000 data32=0x0000000000000000:0x0000000000000000 data64=0x0000000000000000:0x0000000000000000 modified_time=0x1 lease_period=0xffffffff

END
# configure ENGINE SA_DUMP. Weft reads the file as OpenSM writes it, and OpenSM as Weft does.
configure() {
    printf '%s\n' "routing_engine $1" "partition_config_file $work/partitions.conf" "sa_db_file $2" 'sa_db_dump TRUE' \
        'lmc 1' 'force_log_flush TRUE' >site.conf
    OSM_TMP_DIR=$home opensm -F site.conf -c opensm.conf >create.log
}

lids() { on node5 ibnetdiscover -p | sort; }
host_routes() { on node5 dump_fts | grep -E '^Unicast|Channel Adapter|path #' | sed 's/^Unicast.*guid//'; }
pkeys() { for lid in $(lids | awk '$1 == "CA" { print $2 }'); do on node5 smpquery pkeys "$lid"; done; }

check_registrations() {
    eventually shows 'Mlid\.*0xC009' on node5 saquery -g
    expect 'ServiceName\.*file server' on node5 saquery -S
}

# hand_to PROGRAM FILE
hand_to() {
    weft-sim stop-manager node0
    # OpenSM writes none while its database is as it was loaded.
    [[ ! -e $home/opensm-sa.dump ]] || cp "$home/opensm-sa.dump" sa.dump
    : >"$home/manager.log"
    weft-sim start-manager node0 -- "$1" -F "$work/$2"
    eventually grep -qa 'SUBNET UP' "$home/manager.log"
}

configure minhop "$work/sa.dump"
serve fat-tree:leaves=4,spines=2,hosts=3 --manager opensm --manager-on node0 --manager-arg="-F$work/opensm.conf"
check_registrations
{ lids && host_routes && pkeys; } >before

expect 'LIDs: 0 change, 0 are new' on node0 env OSM_CACHE_DIR="$home" weftd --dry-run -F "$work/opensm.conf"
grep -q 'Routes to hosts: 0 table entries move, 0 are new' last-output.log || fail "the dry run would move routes"
grep -q 'P_Keys: 0 hosts' last-output.log || fail "the dry run would change P_Keys"

hand_to weftd opensm.conf
expect 'adopted the running tables' cat "$home/manager.log"
{ lids && host_routes && pkeys; } | diff before - || fail "Weft has moved something"
check_registrations

weftd -F opensm.conf -c back.conf
lids >before
hand_to opensm back.conf
! grep -E 'Unrecognized|Parsing error|Invalid' "$home/console.log" || fail "OpenSM cannot read what weftd -c wrote"
lids | diff before - || fail "OpenSM has changed LIDs"
check_registrations
stop

# A live handover keeps a group that no file of Weft's has.
export WEFT_SIM_DIR=
rm -r simulation
configure ftree "$work/sa.dump"
serve fat-tree:leaves=4,spines=2,hosts=3 --manager opensm --manager-on node0 --manager-arg="-F$work/opensm.conf" --manager-arg=-D0x43
weft-sim start-manager node7 -- weftd -p 10 -l 1 -P "$work/partitions.conf"
eventually grep -qs 'SUBNET UP' simulation/manager2/manager.log
check_registrations
stop
expect 'file tables configured' weftd --simulate fat-tree:leaves=4,spines=2,hosts=3 -F /dev/null -l 1 -o -R file,no_fallback -U "$home/opensm-lfts.dump"

# OpenSM's minhop makes a credit loop on a torus.
export WEFT_SIM_DIR=
rm -r simulation
configure minhop '(null)'
serve torus:size=5x5,hosts=1 --manager opensm --manager-on node0 --manager-arg="-F$work/opensm.conf"
lids >before
expect 'Routes to hosts: [1-9][0-9]* table entries move' on node0 env OSM_CACHE_DIR="$home" weftd --dry-run -F "$work/opensm.conf"
hand_to weftd opensm.conf
expect 'cannot be kept.*(credit loop|cycle)' cat "$home/manager.log"
lids | diff before - || fail "Weft has changed LIDs"
stop
