# shellcheck shell=bash
# Gives the guest adapters on a simulated fabric. Source this after ../guest.sh, and set guest_build. Then call
#
#   attach_adapters FABRIC NODE...
#
# before guest_start. It starts weft-sim without a manager, and exports WEFT_SIM_DIR for commands such as `weft-sim cut`.
# In the guest, run stack/connect.sh once. When it returns, the NODEs are the devices weft0, weft1 and so on, with
# umad0 and issm0, umad1 and issm1 and so on. To run a weft-sim command from there, see `sim` in in_guest.sh.
# A NODE such as node5/1 is virtual port 1 of that host.
# shellcheck disable=SC2154 # guest.sh sets these.

# serial_port NAME BACKEND
serial_port() { guest_qemu+=(-chardev "$2,id=$1" -device "virtserialport,chardev=$1,name=$1"); }

# Runs each line from the guest as a weft-sim command, and answers with its status and output.
obey_guest() {
    local words output status
    while read -ra words; do
        status=0
        output=$("$guest_build/bin/weft-sim" "${words[@]}" 2>&1) || status=$?
        echo "$status ${output//$'\n'/ }"
    done
}

attach_adapters() {
    local node vport number=0
    export WEFT_SIM_DIR=$work/simulation
    "$guest_build/bin/weft-sim" serve "$1" --manager none --dir "$WEFT_SIM_DIR" >"$work/simulation.log" 2>&1 &
    eventually grep -qs WEFT_SIM_DIR= "$work/simulation.log"
    guest_modules+=(virtio_console weft_hca ib_umad)
    guest_qemu+=(-device virtio-serial-pci)
    for node in "${@:2}"; do
        vport=()
        [[ $node != */* ]] || vport=("${node#*/}")
        "$guest_build/bin/weft-sim" attach "${node%/*}" "$work/adapter$number" "${vport[@]}"
        serial_port "adapter$number" "socket,path=$work/adapter$number"
        number=$((number + 1))
    done
    echo "$number" >"$shared/adapters"
    mkfifo "$work"/commands.{in,out}
    obey_guest 0<>"$work/commands.out" 1<>"$work/commands.in" 2>/dev/null &
    serial_port commands "pipe,path=$work/commands"
}
