#!/usr/bin/env bash
# usage: guest.sh PROGRAM
# Runs the conformance suite in an emulated machine without a network, on Debian's kernel with ib_umad over soft-RoCE.
# The kernel and BusyBox are only unpacked, into ~/.cache: installing either would rebuild the host's own initramfs.
program=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
source "$here/../interop/common.sh"

PATH=$PATH:/usr/sbin:/sbin
readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/weft/guest
# In the order of their dependencies.
readonly modules=(udp_tunnel ip6_udp_tunnel crc32_generic dummy ib_core ib_uverbs ib_umad rdma_rxe)

cannot_set_up() {
    [[ ${CI:-} != true ]] || fail "$*"
    echo "SKIPPED: $*"
    exit 77
}

current_kernel() { apt-cache depends linux-image-amd64 2>/dev/null | grep -m1 -o 'linux-image-[0-9][^ >]*'; }

# Sets `kernel` to the folder of the kernel that apt's lists name.
fetch_kernel() {
    local package draft patterns=("${modules[@]/#/*/}")
    package=$(current_kernel) || return
    kernel=$cache/$package
    [[ ! -d $kernel ]] || return 0
    apt-get -q download "$package" busybox-static >>fetch.log 2>&1 || return
    mkdir -p unpacked "$cache" || return
    dpkg-deb --fsys-tarfile "$package"_*.deb | tar -x -C unpacked --wildcards '*/vmlinuz-*' "${patterns[@]/%/.ko*}" || return
    dpkg-deb --fsys-tarfile busybox-static_*.deb | tar -x -C unpacked --wildcards '*bin/busybox' || return
    draft=$(mktemp -d "$cache/draft-XXXXXX") || return
    mv unpacked/boot/vmlinuz-* "$draft/vmlinuz" || return
    find unpacked -type f -exec mv -t "$draft" {} + || return
    mv -T "$draft" "$kernel" 2>/dev/null || rm -r "$draft"
}

find_kernel() {
    fetch_kernel && return
    # The lists may be missing, or name a kernel that has been superseded.
    [[ ${CI:-} == true ]] && apt-get -q update >>fetch.log 2>&1 && fetch_kernel && return
    kernel=$(find "$cache" -maxdepth 1 -name 'linux-image-*' 2>/dev/null | sort -V | tail -n 1) && [[ $kernel ]]
}

# add_program FILE NAME: with its shared libraries.
add_program() {
    local library
    install -D "$1" "root/bin/$2"
    for library in $(ldd "$1" 2>/dev/null | grep -o '/[^ ]*'); do install -D "$library" "root$library"; done
}

make_initramfs() {
    add_program "$kernel/busybox" busybox
    add_program "$(command -v rdma)" rdma
    add_program "$program" suite
    install "$here/init" root/init
    mkdir root/{modules,dev,proc,sys}
    cp "$kernel"/*.ko* root/modules
    echo "${modules[*]}" >root/modules/order
    (cd root && find . | "$kernel/busybox" cpio -o -H newc) >initramfs 2>cpio.log
}

touch fetch.log
for tool in qemu-system-x86_64 rdma apt-get dpkg-deb; do
    command -v "$tool" >/dev/null || cannot_set_up "$tool is missing"
done
[[ $(dpkg --print-architecture) == amd64 ]] || cannot_set_up "the guest runs this machine's programs, and is amd64"
find_kernel || cannot_set_up "cannot download Debian's kernel: $(tail -n 1 fetch.log)"
make_initramfs

timeout 400 qemu-system-x86_64 -accel tcg -m 512 -nic none -nodefaults -display none -no-reboot -serial file:guest.log \
    -kernel "$kernel/vmlinuz" -initrd initramfs -append 'console=ttyS0 quiet panic=-1 mitigations=off no_timer_check' ||
    fail "QEMU exited with status $?"
cat guest.log
grep -q '^suite status: 0' guest.log || fail "the suite did not pass on ${kernel##*/}"
