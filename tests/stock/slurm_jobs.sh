#!/usr/bin/env bash
# The prolog and the epilog: by hand with all that can go wrong, and then under a real slurmctld.
source "$(dirname "$(realpath "$0")")/common.sh"
needs slurmctld
# shellcheck source=slurm_common.sh
source "$here/slurm_common.sh"
hooks=$(realpath "$here/../../slurm")

weftd --simulate fat-tree:leaves=4,spines=2,hosts=3 >weftd.log 2>&1 &
daemon=$!
eventually grep -qs 'SUBNET UP' weftd.log
socket=$(echo "$work"/simulation/weft-*.sock)
ctl() { weftctl --socket "$socket" "$@"; }
ids() { "$hooks/gate" --socket "$socket" <<<list | sort | paste -sd ' '; }
running() { [[ $(ids) == "$*" ]]; }

mkdir bin
printf '#!/bin/sh\necho "$*" >>%s\n' "$work/syslog.log" >bin/logger
chmod +x bin/logger
export WEFT_SLURM_SETTINGS=$work/settings.sh
# settings LINE...
settings() {
    : >syslog.log
    printf '%s\n' "PATH=$work/bin:$PATH" "gates=('$hooks/gate --socket $socket')" "$@" >settings.sh
}
# hook NAME ID HOSTS [VARIABLE=VALUE...]: as slurmctld runs it. The limit is below that of any step of the hook's work.
hook() {
    local output
    output=$(timeout 20 env -i WEFT_SLURM_SETTINGS="$WEFT_SLURM_SETTINGS" SLURM_JOB_ID="$2" SLURM_JOB_NODELIST="$3" \
        "${@:4}" "$hooks/$1" 2>&1) || fail "the $1 of job $2 ended with status $?"
    [[ -z $output ]] || fail "the $1 printed: $output"
}
logs() { eventually grep -qE -- "$1" syslog.log; }

# Whatever is wrong, the job goes on and the cause is logged.
settings "gates=('$hooks/gate --socket $work/none')"
hook prolog 1 node1
logs 'start 1 .*cannot talk to weftd'
hook epilog 1 node1
logs 'end 1: '
settings "gates=('env PATH=/usr/bin/none $hooks/gate')"
hook prolog 2 node1
logs 'not found'
settings "gates=('$work/settings.sh')"
hook prolog 3 node1
logs 'Permission denied'
settings
hook prolog 4 'cpu[1-4]'
logs 'no host of the list'
settings 'exit 3'
hook prolog 5 node1
running '' || fail "a job has started: $(ids)"

# A daemon that hangs gets the job when it wakes.
settings
kill -STOP "$daemon"
hook prolog 6 'node[1-4]'
kill -CONT "$daemon"
eventually running 6

# The second gate is for a standby, and a comment is only searched for its wish.
settings "gates=('$hooks/gate --socket $work/none' \"\${gates[0]}\")" prefix=west- route=all-to-all
hook prolog 7 'node[5-8]' "SLURM_JOB_COMMENT=\$(touch $work/injected); weft-route=ring"
hook prolog 8 'node[9-11]' SLURM_JOB_COMMENT=weft-route=rings
eventually running 6 west-7 west-8
expect '^west-7 .* ring ' ctl jobs
expect '^west-8 .* all-to-all ' ctl jobs
[[ ! -e injected ]] || fail "a comment was run"
hook epilog 8 'node[9-11]'
eventually running 6 west-7

for line in 'drain leaf1:4' 'end --socket=x' 'start 9 none node1 --json' 'start 9 ring node1;id' 'list all' ''; do
    status=0
    "$hooks/gate" --socket "$socket" <<<"$line" 2>gate.log || status=$?
    ((status == 2)) || fail "the gate gave status $status for: $line"
done

# No slurmd is needed for an allocation without a shell, nor for batch jobs on nodes that are still being powered up.
settings
for name in prolog epilog; do
    printf '#!/bin/sh\nWEFT_SLURM_SETTINGS=%s exec %s\n' "$WEFT_SLURM_SETTINGS" "$hooks/$name" >$name
    chmod +x $name
done
mkdir state
configure_slurm "PrologSlurmctld=$work/prolog" "EpilogSlurmctld=$work/epilog" SlurmdTimeout=0 \
    SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1 \
    SuspendProgram=/bin/true ResumeProgram=/bin/true SuspendTime=3600 ResumeTimeout=3600
printf 'NodeName=node%s NodeAddr=127.0.0.1 State=IDLE\n' {0..3} >>slurm.conf
printf 'NodeName=node%s NodeAddr=127.0.0.1 State=CLOUD Features=cloud\n' {4..11} >>slurm.conf
slurmctld -D >slurmctld.log 2>&1 &
eventually grep -qs 'Running as primary' slurmctld.log
timeout 60 salloc --no-shell --nodelist='node[0-1,3]' --comment=weft-route=ring 2>salloc.log
plain=$(squeue -h -o %i)
array=$(sbatch --parsable -o /dev/null -C cloud --array=4-5 --wrap=true)
mixed=$(sbatch --parsable -o /dev/null -C cloud -N 1 : -C cloud -N 2 --wrap=true)
all=$(printf '%s\n' "$plain" "$array"_{4,5} "$mixed"+{0,1} 6 west-7 | sort | paste -sd ' ')
eventually running "$all"
expect "^$plain .* ring +3 +0 +node\[0-1,3\]\$" ctl jobs

# Job 6 has lost its epilog. The other cluster's job, and those that Slurm runs, stay.
"$hooks/tell" sync >sync.log
all=${all/ 6 / }
running "$all" || fail "after the sync these run: $(ids)"
printf '#!/bin/sh\nexit 1\n' >bin/squeue
chmod +x bin/squeue
! "$hooks/tell" sync 2>sync.log || fail "a sync without squeue has succeeded"
running "$all" || fail "a sync without squeue has ended jobs"

scancel "$plain"
eventually running "${all#"$plain" }"
expect '^Ended +2' ctl job show "$plain"
