#!/usr/bin/env bash
# Run in the guest: joins each serial port of adapters.sh to an adapter, and waits until the kernel has its device.
set -euo pipefail

# await COMMAND...
await() {
    until "$@"; do
        ((SECONDS < 120)) || { echo "gave up waiting for: $*" >&2 && exit 1; }
        sleep 0.02
    done
}

# find_port NAME: sets `port` to its device.
find_port() {
    local file
    for file in /sys/class/virtio-ports/*/name; do
        [[ -e $file && $(<"$file") == "$1" ]] || continue
        file=${file%/name}
        port=/dev/${file##*/}
        return
    done
    return 1
}

await find_port commands
ln -sf "$port" /dev/weft-sim
count=$(<"${shared:?}/adapters")
for ((number = 0; number < count; ++number)); do
    await find_port "adapter$number"
    {
        /guest/busybox cat <&3 >&4 &
        /guest/busybox cat <&4 >&3 &
    } 3<>"$port" 4<>/dev/weft_hca
    await test -e "/dev/infiniband/umad$number"
done
