# shellcheck shell=bash
# Debian's kernel for the guest, and the adapter's module for that kernel. All of it is only unpacked, into ~/.cache:
# installing a kernel or BusyBox would rebuild the host's own initramfs.
linux_tests=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
readonly kernel_cache=${XDG_CACHE_HOME:-$HOME/.cache}/weft/guest
# The guest has these, and whatever they depend on.
readonly kernel_modules=(virtio_pci virtio_console 9p 9pnet_virtio overlay
    ib_core ib_uverbs ib_umad ib_cm iw_cm rdma_cm rdma_ucm ib_ipoib)

# dependency PACKAGE PATTERN
dependency() { apt-cache depends "$1" 2>/dev/null | grep -m1 -o "$2"; }

digest() { sha256sum | cut -c 1-12; }

# copy_module NAME FROM TO: with its dependencies.
copy_module() {
    local file needed
    [[ ! -f $3/$1.ko ]] || return 0
    file=$(find "$2" -name "${1//[-_]/[-_]}.ko*") || return
    case $file in
        '') grep -q "/$1.ko" "$2"/*/modules.builtin && return 0 || return 1 ;;
        *.xz) xz -dc "$file" >"$3/$1.ko" || return ;;
        *) cp "$file" "$3/$1.ko" || return ;;
    esac
    # Checking a module's type information and its signature takes longer than the rest of loading it.
    objcopy --remove-section=.BTF "$3/$1.ko" || return
    for needed in $(grep -azoP '^depends=\K.*' "$3/$1.ko" | tr ',\0-' '  _'); do copy_module "$needed" "$2" "$3" || return; done
}

# decompress_kernel VMLINUZ: the emulated processor would take seconds to do it, in every boot.
decompress_kernel() {
    local setup_sectors offset length
    read -r setup_sectors < <(od -An -tu1 -j $((0x1f1)) -N 1 "$1")
    read -r offset length < <(od -An -tu4 -j $((0x248)) -N 8 "$1")
    dd if="$1" iflag=skip_bytes,count_bytes skip=$(((setup_sectors + 1) * 512 + offset)) count=$((length - 4)) \
        bs=1M status=none >payload || return
    xz -dc payload 2>/dev/null || zstd -dc payload
}

# unpack_kernel PACKAGE: makes the folder "kernel" in the current one.
unpack_kernel() {
    local headers=${1/image/headers} common kbuild package module
    common=$(dependency "$headers" 'linux-headers-.*-common') || return
    kbuild=$(dependency "$headers" 'linux-kbuild-[^ >]*') || return
    apt-get -q download "$1" "$headers" "$common" "$kbuild" busybox-static || return
    mkdir -p image kernel/{modules,headers} || return
    for package in "$1" busybox-static; do dpkg-deb -x "$package"_*.deb image || return; done
    for package in "$headers" "$common" "$kbuild"; do dpkg-deb -x "$package"_*.deb kernel/headers || return; done
    echo "${1#linux-image-}" >kernel/release
    cp "$(find image -type f -name busybox -path '*bin/*')" kernel || return
    decompress_kernel image/boot/vmlinuz-* >kernel/vmlinux || return
    for module in "${kernel_modules[@]}"; do
        copy_module "$module" "$(find image -type d -path '*/lib/modules')" kernel/modules || return
    done
}

# Sets `kernel` to the folder of the kernel that apt's lists name.
fetch_kernel() {
    local package draft status=0
    package=$(dependency linux-image-amd64 'linux-image-[0-9][^ >]*') || return
    kernel=$kernel_cache/$package-$kernel_layout
    [[ ! -d $kernel ]] || return 0
    draft=$(mktemp -d "$kernel_cache/draft-XXXXXX") || return
    (cd "$draft" && unpack_kernel "$package" && mv -T kernel "$kernel") || status=$?
    rm -r "$draft"
    return $status
}

find_kernel() {
    kernel_layout=$(digest <"$linux_tests/kernel.sh")
    fetch_kernel && return
    # The lists may be missing, or name a kernel that has been superseded.
    [[ ${CI:-} == true ]] && apt-get -q update && fetch_kernel && return
    kernel=$(find "$kernel_cache" -maxdepth 1 -name "linux-image-*-$kernel_layout" | sort -V | tail -n 1) && [[ $kernel ]]
}

# Sets `adapter_module` to weft_hca.ko, as built from the present sources.
build_adapter() {
    local sources=$linux_tests/adapter headers=$kernel/headers/usr/src common
    adapter_module=$kernel/adapter-$(cd "$sources" && find -L . -type f -print0 | sort -z | xargs -0 sha256sum | digest).ko
    [[ ! -f $adapter_module ]] || return 0
    common=("$headers"/linux-headers-*-common)
    cp -rL "$sources" adapter-build || return
    # Debian's own Makefile names /usr/src. BTF would need pahole and the kernel's debugging information.
    env -u MAKEFLAGS make -j 2 -C "$headers/linux-headers-$(<"$kernel/release")" -f "${common[0]}/Makefile" \
        M="$PWD/adapter-build" KCFLAGS=-Werror CONFIG_DEBUG_INFO_BTF_MODULES= modules || return
    objcopy --strip-debug adapter-build/weft_hca.ko "$adapter_module.draft" && mv "$adapter_module.draft" "$adapter_module"
}

# Forgets the kernels that no test has used for a month.
prune_cache() { touch "$kernel" && find "$kernel_cache" -mindepth 1 -maxdepth 1 -type d -mtime +30 -exec rm -r {} +; }

# with_cache_lock COMMAND...: tests that start together fetch and build only once.
with_cache_lock() {
    mkdir -p "$kernel_cache" || return
    { flock 9 && "$@"; } 9>"$kernel_cache/lock"
}
