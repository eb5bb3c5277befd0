# shellcheck shell=bash
# Runs a script in an emulated machine on Debian's kernel, with one processor, no KVM and no network.
# Sourcing this also sources tests/interop/common.sh, which moves to a new folder, $work. So resolve paths first.
#
#   guest_build=FOLDER           the build folder; its bin/ and tests/ lead the guest's PATH
#   guest_modules+=(NAME...)     loaded in this order before the script starts; "NAME KEY=VALUE" passes a parameter
#   guest_qemu+=(ARGUMENT...)    more arguments for QEMU; the machine has a PCI bus
#   guest_traces=true            optional: keeps the kernel's trace events, which make the boot slower
#   guest_limit=SECONDS          only ends a hung guest
#   guest_init=PROGRAM           optional: it becomes process 1, and must see to it that /guest/run is run
#
#   guest_start SCRIPT [ARG...]  boots in the background, and runs that executable of the source or build folder as root
#   guest_await COMMAND...       waits until the command succeeds, and fails the test if the guest ends first
#   guest_finish                 waits for the end, prints the script's output and returns its status; a warning or
#                                an oops of the kernel fails the test
#   guest_run SCRIPT [ARG...]    guest_start, then guest_finish
#
# The guest sees the source and build folders read-only, at their own paths, and the host's /usr under an overlay.
# The rest is its own memory, but for $shared, the host's $work, where both sides can write and see changes at once.
# The script's output is guest.log there, and the kernel's is console.log. BusyBox supplies the commands that the host
# lacks. `modprobe` knows the modules that kernel.sh lists, and weft_hca, which is built from adapter/.
# shellcheck source=kernel.sh
source "$(dirname "${BASH_SOURCE[0]}")/kernel.sh"
# shellcheck source=../interop/common.sh
source "$linux_tests/../interop/common.sh"

PATH=$PATH:/usr/sbin:/sbin
shared=$work
guest_build=${guest_build:-}
guest_modules=()
guest_qemu=()
guest_limit=400
guest_init=
guest_traces=false

readonly kernel_options=(console=ttyS0 loglevel=5 panic=-1 oops=panic reboot=t no_timer_check
    # These only save time. ACPI alone takes half a second to find one device's interrupt.
    # With fixed addresses, QEMU translates a program's code once, and not each time it is run.
    norandmaps acpi=noirq mitigations=off rodata=off cryptomgr.notests init_on_alloc=0 noreplace-smp audit=0
    'initcall_blacklist=cubictcp_register,crypto_kdf108_init,init_blk_tracer,slab_sysfs_init')

cannot_set_up() {
    [[ ${CI:-} != true ]] || fail "$*"
    echo "SKIPPED: $*"
    exit 77
}

prepare_kernel() {
    local tool
    for tool in qemu-system-x86_64 apt-get dpkg-deb make objcopy xz; do
        command -v "$tool" >/dev/null || cannot_set_up "$tool is missing"
    done
    [[ $(dpkg --print-architecture) == amd64 ]] || cannot_set_up "the guest runs this machine's programs, and is amd64"
    with_cache_lock find_kernel >fetch.log 2>&1 || cannot_set_up "cannot fetch Debian's kernel: $(tail -n 1 fetch.log)"
    with_cache_lock prune_cache
    with_cache_lock build_adapter >adapter.log 2>&1 || fail "cannot build the adapter"
}

# write_runner SCRIPT [ARG...]
write_runner() {
    cat <<END
#!/guest/busybox sh
export PATH=${guest_build@Q}/bin:${guest_build@Q}/tests:/usr/sbin:/usr/bin:/guest/bin HOME=/root shared=${shared@Q}
cd /root
${*@Q} </dev/null >>"\$shared/guest.log" 2>&1
echo \$? >"\$shared/guest.status"
/guest/busybox reboot -f
END
}

# make_initramfs SCRIPT [ARG...]
make_initramfs() {
    local root=$work/initramfs.d modules
    modules=$root/lib/modules/$(<"$kernel/release")
    mkdir -p "$root"/{guest/bin,etc} "$modules"
    cp "$linux_tests/init" "$root"
    cp "$kernel/busybox" "$root/guest"
    cp "$kernel"/modules/*.ko "$modules"
    cp "$adapter_module" "$modules/weft_hca.ko"
    "$kernel/busybox" depmod -b "$root" "${modules##*/}"
    # The host's own settings and services stay out.
    cp -a /etc/{alternatives,ld.so.cache} "$root/etc"
    cp /usr/share/base-passwd/passwd.master "$root/etc/passwd"
    cp /usr/share/base-passwd/group.master "$root/etc/group"
    printf '%s\n' "${guest_modules[@]}" >"$root/guest/modules"
    printf '%s=%q\n' sources "$guest_sources" build "$guest_build" shared "$shared" next "${guest_init:-/guest/run}" \
        >"$root/guest/settings"
    write_runner "$@" >"$root/guest/run"
    chmod +x "$root/guest/run"
    (cd "$root" && find . | "$kernel/busybox" cpio -o -H newc -R 0:0 2>/dev/null) >"$work/initramfs"
    rm -r "$root"
}

guest_start() {
    local export=security_model=none,multidevs=remap options=${kernel_options[*]}
    $guest_traces || options+=,tracer_init_tracefs
    [[ -d $guest_build ]] || fail "guest_build names no folder"
    guest_sources=$(realpath "$linux_tests/../..")
    prepare_kernel
    make_initramfs "$@"
    rm -f "$shared/guest.status"
    : >"$shared/guest.log"
    # The test's end kills only `timeout`, so QEMU has to follow it.
    timeout --foreground "$guest_limit" setpriv --pdeathsig KILL qemu-system-x86_64 \
        -accel tcg -cpu qemu64,+rdrand -m 768 -nic none -nodefaults -display none -no-reboot \
        -serial "file:$shared/console.log" -kernel "$kernel/vmlinux" -initrd "$work/initramfs" \
        -append "$options" \
        -virtfs "local,mount_tag=usr,path=/usr,readonly=on,$export" \
        -virtfs "local,mount_tag=sources,path=$guest_sources,readonly=on,$export" \
        -virtfs "local,mount_tag=build,path=$guest_build,readonly=on,$export" \
        -virtfs "local,mount_tag=shared,path=$shared,$export" "${guest_qemu[@]}" </dev/null >"$work/qemu.log" 2>&1 &
    guest_process=$!
}

guest_await() {
    until "$@"; do
        kill -0 "$guest_process" 2>/dev/null || "$@" || fail "the guest ended before: $*"
        sleep 0.05
    done
}

guest_finish() {
    local status=0
    wait "$guest_process" || status=$?
    cat "$shared/guest.log"
    ((status == 0)) || fail "QEMU exited with status $status"
    ! grep -A 40 -E '\] (WARNING: CPU|BUG:|Oops|Kernel panic)' "$shared/console.log" || fail "the guest's kernel complained"
    [[ -s $shared/guest.status ]] || fail "the guest stopped before its script ended"
    return "$(<"$shared/guest.status")"
}

guest_run() {
    guest_start "$@"
    guest_finish
}
