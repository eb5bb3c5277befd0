#!/usr/bin/env bash
# Takes weftd.service and an instance of weftd@.service through their lives, side by side as master and standby.
here=$(dirname "$(realpath "$0")")
source "$here/../../interop/common.sh"
[[ -f /guest/settings ]] || fail "this changes /etc, and is only for the guest"
# The commands below are the installed ones, and look for the daemons where an operator's would.
PATH=/usr/sbin:/usr/bin
unset OSM_CACHE_DIR OSM_TMP_DIR
trap '(($? == 0)) || { tail -n 20 ./*.log /var/log/opensm*.log*; journalctl -n 40; }' EXIT

"$here/../stack/connect.sh"
ports=(/sys/class/infiniband/*/ports/1)
guids=()
for port in "${ports[@]}"; do guids+=("0x$(cut -d : -f 5- "$port/gids/0" | tr -d :)"); done
readonly units=(weftd "weftd@${guids[1]}")
readonly logs=(/var/log/opensm.log "/var/log/opensm.${guids[1]}.log")
processes=()
feedings=()

step() { echo "[$SECONDS s] $*"; }

# These take the number of a unit, 0 or 1.
property() { systemctl show --value --property "$2" "${units[$1]}"; }
has() { [[ $(property "$1" "$2") =~ ^($3)$ ]]; }
must_have() { has "$@" || fail "${units[$1]} has $2=$(property "$1" "$2"), not $3"; }
sm_info() { sminfo "$(<"${ports[$1]}/lid")"; }

start() {
    systemctl start "${units[$1]}"
    processes[$1]=$(property "$1" MainPID)
    # Ready means that the port and the socket are open, so this must work at once.
    expect "${guids[$1]}" weftctl -g "${guids[$1]}" status
}

stop() {
    systemctl stop "${units[$1]}"
    must_have "$1" Result success
    [[ $(tail -n 1 "${logs[$1]}") == *'Exiting SM' ]] || fail "${units[$1]} did not end its log"
    (($(<"${ports[$1]}/cap_mask") & 2)) && fail "${units[$1]} has left IsSM set"
    [[ -d /run/weft ]] || fail "${units[$1]} has taken the shared folder with it"
}

check_hardening() {
    local process=/proc/${processes[$1]} group
    expect '^Seccomp:\s2' cat "$process/status"
    expect '^NoNewPrivs:\s1' cat "$process/status"
    expect '^CapBnd:\s0+2$' cat "$process/status"
    [[ ! -w $process/root/etc && ! -w $process/root/var/lib ]] || fail "${units[$1]} can write outside its folders"
    # Without the kernel's support, systemd would drop the device policy and start the unit all the same.
    group=/sys/fs/cgroup$(property "$1" ControlGroup)
    (echo $BASHPID >"$group/cgroup.procs" && : </dev/infiniband/umad0 && ! : </dev/kmsg) 2>/dev/null ||
        fail "${units[$1]} has no device policy"
}

# reload UNIT PRIORITY
reload() {
    echo "sm_priority $2" >/etc/opensm/opensm.conf
    systemctl reload "${units[$1]}"
    eventually shows "priority $2 " sm_info "$1"
    eventually has "$1" ActiveState active
    must_have "$1" MainPID "${processes[$1]}"
}

# Through Debian's own service, which has a sandbox too.
rotate_logs() (
    umask 027
    mkdir -p /var/lib/logrotate
    printf '%s\n' create 'include /etc/logrotate.d' >/etc/logrotate.conf
    { echo 'logrotate state -- version 2' && printf '"%s" 2000-1-1-0:0:0\n' "${logs[@]}"; } >/var/lib/logrotate/status
    systemctl start logrotate
)

holds_new_log() { readlink "/proc/${processes[$1]}"/fd/* | grep -Fx "${logs[$1]}" >/dev/null; }

fabric() { iblinkinfo && dump_fts; }

# Stops the daemon once it has been seen to feed the watchdog. A busy host may have the watchdog bite before that.
freeze() {
    local MainPID WatchdogTimestampMonotonic process=${processes[$1]} fed_at=${feedings[$1]:-0}
    eval "$(systemctl show --property MainPID,WatchdogTimestampMonotonic "${units[$1]}")"
    processes[$1]=$MainPID
    feedings[$1]=$WatchdogTimestampMonotonic
    ((MainPID != 0 && MainPID == process && fed_at != 0 && WatchdogTimestampMonotonic > fed_at)) && kill -STOP "$MainPID"
}

is_replaced() { ! has "$1" MainPID "0|${processes[$1]}" && has "$1" ActiveState active; }

step "start"
# Loading it is the units' job.
/guest/bin/rmmod ib_umad
mkdir /etc/opensm
echo 'sm_priority 1' >/etc/opensm/opensm.conf
start 0
eventually grep -q 'SUBNET UP' "${logs[0]}"
start 1
eventually has 0 StatusText '.*[Mm]aster.*'
eventually has 1 StatusText '.*[Ss]tandby.*'
eventually shows 'SUBNET UP' journalctl --unit weftd
(($(grep -c 'Weft .* on weft0' last-output.log) == 1)) || fail "the journal should have each line once"
eventually shows '^SUBNET UP$' journalctl --unit weftd WEFT_KIND=subnet_up --output cat
for unit in 0 1; do check_hardening $unit; done

step "rotate the logs, and reload"
rotate_logs
for unit in 0 1; do
    expect 'Weft .* on ' cat "${logs[unit]}.1"
    eventually holds_new_log $unit
    reload $unit 7
    eventually grep -q 'configuration read from /etc/opensm/opensm.conf' "${logs[unit]}"
done

step "stop"
fabric >before
stop 0
# systemd follows SIGTERM with SIGCONT, which otherwise means a reload.
! grep -A 99 'handing the subnet over' "${logs[0]}" | grep 'configuration read' || fail "weftd reloaded as it left"
eventually shows SMINFO_MASTER sm_info 1
stop 1
fabric | diff before - || fail "the fabric has changed"
# Unlike an SMP, this crosses only Active links.
expect PortXmitData perfquery "$(<"${ports[1]}/lid")" 1
expect . compgen -G '/var/cache/opensm/weft-*'
! grep -E 'not permitted|ermission denied|Read-only' /var/log/opensm*.log* || fail "the sandbox has refused something"

step "hang"
for name in weftd weftd@; do
    mkdir "/etc/systemd/system/$name.service.d"
    printf '%s\n' '[Service]' WatchdogSec=3 >"/etc/systemd/system/$name.service.d/watchdog.conf"
done
systemctl daemon-reload
systemctl start "${units[@]}"
for unit in 0 1; do eventually freeze $unit; done
# Asking systemd is costly here, and it has nothing new to say before the watchdog's time and RestartSec are over.
sleep 8
for unit in 0 1; do
    eventually is_replaced $unit
    eventually shows "Killing process ${processes[unit]} .* SIGABRT" journalctl --unit "${units[unit]}"
done
eventually shows SMINFO_MASTER sminfo
step "done"
